"""The month names that a field without a `language` reads. Saved wrappers rest on this table, so it never changes."""

import unicodedata
from functools import cache

# A line a language. Slashes part the forms of one month: those used in dates, and irregular abbreviations.
_NAMES = """
january february march april may june july august september october november december
januar/jänner februar/feber märz/maerz/mrz april mai juni juli august september oktober november dezember
janvier février mars avril mai juin juillet août septembre octobre novembre décembre
enero febrero marzo abril mayo junio julio agosto septiembre/setiembre octubre noviembre diciembre
gener febrer març abril maig juny juliol agost/ag setembre octubre novembre desembre
janeiro fevereiro março abril maio junho julho agosto setembro outubro novembro dezembro
gennaio febbraio marzo aprile maggio giugno luglio agosto settembre ottobre novembre dicembre
ianuarie februarie martie aprilie mai iunie iulie august septembrie octombrie noiembrie decembrie
januari februari maart/mrt april mei juni juli augustus september oktober november december
januari februari mars april maj juni juli augusti september oktober november december
januar februar marts april maj juni juli august september oktober november desember
január február március április május június július augusztus szeptember/szept október november december
ocak şubat mart nisan mayıs haziran temmuz ağustos eylül ekim kasım aralık
tammikuuta helmikuuta maaliskuuta huhtikuuta toukokuuta kesäkuuta \
heinäkuuta elokuuta syyskuuta lokakuuta marraskuuta joulukuuta
stycznia/styczeń lutego/luty marca/marzec kwietnia/kwiecień maja/maj czerwca/czerwiec lipca/lipiec \
sierpnia/sierpień września/wrzesień października/październik listopada/listopad grudnia/grudzień
ledna/leden února/únor března/březen dubna/duben května/květen června/červen/čvn \
července/červenec/čvc srpna/srpen září října/říjen listopadu prosince/prosinec
января/январь февраля/февраль марта/март апреля/апрель мая/май июня/июнь \
июля/июль августа/август сентября/сентябрь октября/октябрь ноября/ноябрь декабря/декабрь
січня лютого березня квітня травня червня липня серпня вересня жовтня листопада грудня
ιανουαρίου φεβρουαρίου μαρτίου απριλίου μαΐου ιουνίου \
ιουλίου αυγούστου σεπτεμβρίου οκτωβρίου νοεμβρίου δεκεμβρίου
"""


def month_number(name: str) -> int | None:
    """The month that `name` names, in full or by its first three or four letters.

    >>> month_number("Sept"), month_number("FEVRIER"), month_number("jui")
    (9, 2, None)
    """
    return _numbers().get(folded_name(name))


def english_month(name: str) -> int | None:
    name = folded_name(name)
    months = enumerate(_NAMES.split()[:12], 1)
    return next((number for number, month in months if name in (month, month[:3], month[:4])), None)


def shortened(names: dict[str, int]) -> dict[str, int]:
    """The first three or four letters of each name, where they are of one month."""
    months: dict[str, set[int]] = {}
    for name, number in names.items():
        for length in (3, 4):
            months.setdefault(name[:length], set()).add(number)
    return {short: min(numbers) for short, numbers in months.items() if len(numbers) == 1}


@cache
def _numbers() -> dict[str, int]:
    names = {
        name: number
        for language in _NAMES.strip().splitlines()
        for number, forms in enumerate(language.split(), 1)
        for name in map(folded_name, forms.split("/"))
    }
    # "mar" also starts the Finnish for November, which is not shortened so.
    return shortened(names) | {"mar": 3} | names


def folded_name(text: str) -> str:
    """Without case, accents, spaces or stops, and with Hindi's second spellings as its first."""
    text = text.casefold().replace("ı", "i").replace("म्ब", "ंब").replace("क्तू", "क्टू")
    letters = unicodedata.normalize("NFD", text)
    return "".join(letter for letter in letters if not unicodedata.combining(letter) and letter not in " .॰")
