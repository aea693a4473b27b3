// Elements and texts of the copy. Each element carries the number by which the server knows it.

const UNSEEN = /[\s\u00ad\u200b-\u200f\u2060\ufeff]/;
// A search page marks the words that were sought. A click on one means the text around it.
const HIGHLIGHT =
  "mark, a > em, :is(span, b, em, strong):is([class*=searchmatch i], [class*=highlight i], [class*=hilite i])";

export class Copy {
  constructor(document) {
    this.document = document;
    this.window = document.defaultView;
    this.elements = [];
    for (const element of document.querySelectorAll("[data-ws]")) this.elements[numberOf(element)] ??= element;
  }

  styleSheet(css) {
    const sheet = new this.window.CSSStyleSheet();
    sheet.replaceSync(css);
    return sheet;
  }

  /** What a person sees at a point: pages lay empty links and shades over their text. */
  elementAt(x, y) {
    const stack = this.document.elementsFromPoint(x, y).filter((element) => element.matches("body [data-ws]"));
    const top = stack[0];
    const shown = top && !isValue(top) && stack.find((element) => isValue(element) && !element.contains(top));
    const element = shown || stack.find((each) => each.matches("img") || each.textContent.trim());
    return element?.matches(HIGHLIGHT) ? element.parentElement : element;
  }

  /** The elements that the keyboard stops at. */
  values() {
    return [...this.document.querySelectorAll("body [data-ws]")].filter(isValue);
  }

  /** Where a pick is: a range if it is text, which hugs the words, and otherwise its element. */
  placeOf({ node, attribute, text }) {
    const element = this.elements[node];
    if (!element || attribute) return element;
    return (text && this.#find(element, text)) || (element.childElementCount > 3 ? element : this.#contents(element));
  }

  #contents(element) {
    const range = this.document.createRange();
    range.selectNodeContents(element);
    return range;
  }

  #find(element, text) {
    const walker = this.document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
    const places = [];
    while (walker.nextNode() && places.length < 20000) {
      const node = walker.currentNode;
      for (let at = 0; at < node.length; at++) if (!UNSEEN.test(node.data[at])) places.push([node, at]);
    }
    const wanted = text.split(UNSEEN).join("");
    const start = places
      .map(([node, at]) => node.data[at])
      .join("")
      .indexOf(wanted);
    if (start < 0 || !wanted) return null;
    const [last, end] = places[start + wanted.length - 1];
    const range = this.document.createRange();
    range.setStart(...places[start]);
    range.setEnd(last, end + 1);
    return range;
  }
}

export const numberOf = (element) => Number(element.getAttribute("data-ws"));

const hasOwnText = (element) =>
  [...element.childNodes].some((node) => node.nodeType === Node.TEXT_NODE && node.data.trim());

const isValue = (element) => element.matches("img") || (!element.matches("style") && hasOwnText(element));
