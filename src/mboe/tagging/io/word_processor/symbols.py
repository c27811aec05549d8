"""The Unicode characters that the fonts Symbol and Wingdings draw in place of others."""

_PRIVATE_USE = 0xF000  # where word processors put a symbol font's codes
# Adobe's Symbol encoding, without the pieces of large brackets.
_SYMBOL = {
    **dict(
        enumerate(
            " !∀#∃%&∋()∗+,−./0123456789:;<=>?≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_‾αβχδεφγηιϕκλμνοπθρστυϖωξψζ{|}∼",
            0x20,
        )
    ),
    **dict(
        enumerate(
            "€ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…⏐⎯↵ℵℑℜ℘⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓◊⟨®©™∑",
            0xA0,
        )
    ),
    0xF1: "⟩",
    0xF2: "∫",
}
# Those that Word's autocorrection types, as for :) and -->, and the usual bullets and ticks.
_WINGDINGS = dict(zip(b"\x4a\x4b\x4c\x6c\xa7\xdf\xe0\xe7\xe8\xf3\xfb\xfc", "☺😐☹●▪←→⇐⇒⇔✗✓", strict=True))
_FONTS = {
    name: {**codes, **{_PRIVATE_USE + code: shown for code, shown in codes.items()}}
    for name, codes in (("Symbol", _SYMBOL), ("Wingdings", _WINGDINGS))
}


def as_drawn(text: str, font: str | None) -> str:
    """Any other font's characters stay as they are."""
    codes = _FONTS.get(font or "")
    return text.translate(codes) if codes else text
