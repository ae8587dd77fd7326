"""One self-contained HTML page of headings, text, figures and tables."""

import base64
import io
from collections.abc import Sequence
from typing import NamedTuple

import jinja2
import matplotlib
from matplotlib.figure import Figure

Table = Sequence[Sequence[object]]  # the first row is the header

# A user's name for a world or fault may hold dollar signs, and is not mathematics.
matplotlib.rcParams["text.parse_math"] = False


class Section(NamedTuple):
    heading: str
    text: Sequence[str] = ()
    figures: Sequence[Figure] = ()
    table: Table = ()


def render(title: str, sections: Sequence[Section]) -> str:
    environment = jinja2.Environment(loader=jinja2.PackageLoader(__package__, ""), autoescape=True)
    environment.filters["embed"] = _data_url
    return environment.get_template("layout.html").render(title=title, sections=sections)


def _data_url(figure: Figure) -> str:
    picture = io.BytesIO()
    figure.savefig(picture, format="png", dpi=100, bbox_inches="tight")
    return f"data:image/png;base64,{base64.b64encode(picture.getvalue()).decode()}"
