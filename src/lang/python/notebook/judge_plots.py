"""A backend for Matplotlib in which, as in Jupyter, showing the figures closes them."""

FigureCanvas = __import__("matplotlib.backends.backend_agg", fromlist=["*"]).FigureCanvasAgg


def show(*_: object, **__: object) -> None:
    __import__("matplotlib.pyplot", fromlist=["*"]).close("all")
