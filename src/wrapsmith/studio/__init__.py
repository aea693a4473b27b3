"""The local web app in which a wrapper is taught by clicking."""
