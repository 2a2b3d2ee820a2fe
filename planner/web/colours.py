"""From a site's one colour, those that the page can read it with."""

BLACK, WHITE = "#000000", "#ffffff"
# Of page.css: in each scheme, the background on which text has the least contrast.
_LIGHT_GROUND, _DARK_GROUND = "#e4ebf2", "#2a3542"
_READABLE = 4.6  # the contrast that WCAG asks of text, and a little more


def channels(colour: str) -> bytes:
    return bytes.fromhex(colour[1:])


def contrast(one: str, other: str) -> float:
    darker, lighter = sorted((_luminance(one), _luminance(other)))
    return (lighter + 0.05) / (darker + 0.05)


def ink_on(colour: str) -> str:
    return max((WHITE, BLACK), key=lambda ink: contrast(ink, colour))


def readable_on(ground: str, colour: str) -> str:
    """The colour, darkened or lightened no more than it must be."""
    shades = (_mixed(colour, ink_on(ground), percent / 100) for percent in range(101))
    return next(shade for shade in shades if contrast(shade, ground) >= _READABLE)


def style_sheet(colour: str) -> str:
    light, dark = readable_on(_LIGHT_GROUND, colour), readable_on(_DARK_GROUND, colour)
    return (
        f":root {{ --brand: {colour}; --on-brand: {ink_on(colour)}; --accent: {light}; }}\n"
        f"@media (prefers-color-scheme: dark) {{ :root {{ --accent: {dark}; }} }}\n"
    )


def _luminance(colour: str) -> float:
    shares = [value / 255 for value in channels(colour)]
    red, green, blue = (share / 12.92 if share <= 0.04045 else ((share + 0.055) / 1.055) ** 2.4 for share in shares)
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue


def _mixed(colour: str, other: str, share: float) -> str:
    pairs = zip(channels(colour), channels(other), strict=True)
    return "#" + bytes(round(own + (added - own) * share) for own, added in pairs).hex()
