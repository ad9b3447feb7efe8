"""Letters and words as atoms, with their widths in 10 pt Computer Modern."""

from __future__ import annotations

import unicodedata

from symbayes.display.boxes import Atom

# name: (character, width with the italic correction)
GREEK = {
    "alpha": ("α", 6.43), "beta": ("β", 6.18), "gamma": ("γ", 5.73), "delta": ("δ", 4.82),
    "epsilon": ("ϵ", 4.06), "varepsilon": ("ε", 4.66), "zeta": ("ζ", 5.11), "eta": ("η", 5.32),
    "theta": ("θ", 4.97), "vartheta": ("ϑ", 5.91), "iota": ("ι", 3.54), "kappa": ("κ", 5.76),
    "lambda": ("λ", 5.83), "mu": ("μ", 6.03), "nu": ("ν", 5.58), "xi": ("ξ", 4.84), "pi": ("π", 6.06),
    "rho": ("ρ", 5.17), "sigma": ("σ", 6.07), "tau": ("τ", 5.5), "upsilon": ("υ", 5.76),
    "phi": ("ϕ", 5.96), "varphi": ("φ", 6.54), "chi": ("χ", 6.26), "psi": ("ψ", 6.87),
    "omega": ("ω", 6.58), "Gamma": ("Γ", 6.25), "Delta": ("Δ", 8.33), "Theta": ("Θ", 7.78),
    "Lambda": ("Λ", 6.94), "Xi": ("Ξ", 6.67), "Pi": ("Π", 7.5), "Sigma": ("Σ", 7.22),
    "Upsilon": ("Υ", 7.78), "Phi": ("Φ", 7.22), "Psi": ("Ψ", 7.78), "Omega": ("Ω", 7.22), "ell": ("ℓ", 4.17),
}  # fmt: skip
_GREEK_NAMES = {character: name for name, (character, _) in GREEK.items()}

_LETTERS = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
_ITALIC = dict(zip(_LETTERS, (
    5.29, 4.29, 4.33, 5.2, 4.66, 5.97, 5.13, 5.76, 3.45, 4.69, 5.52, 3.18, 8.78, 6.0, 4.85, 5.03, 4.82, 4.79,
    4.69, 3.61, 5.72, 5.21, 7.43, 5.72, 5.26, 5.09, 7.5, 8.09, 7.86, 8.56, 7.96, 7.82, 7.86, 9.13, 5.18, 6.51,
    9.21, 6.81, 10.79, 9.13, 7.91, 7.81, 7.91, 7.67, 6.71, 7.23, 7.92, 8.06, 10.83, 9.07, 8.03, 7.54,
), strict=True))  # fmt: skip
_UPRIGHT = dict(zip(_LETTERS, (
    5.0, 5.56, 4.44, 5.56, 4.44, 3.06, 5.0, 5.56, 2.78, 3.06, 5.28, 2.78, 8.33, 5.56, 5.0, 5.56, 5.28, 3.92,
    3.94, 3.89, 5.56, 5.28, 7.22, 5.28, 5.28, 4.44, 7.5, 7.08, 7.22, 7.64, 6.81, 6.53, 7.85, 7.5, 3.61, 5.14,
    7.78, 6.25, 9.17, 7.5, 7.78, 6.81, 7.78, 7.36, 5.56, 7.22, 7.5, 7.5, 10.28, 7.5, 7.5, 6.11,
), strict=True))  # fmt: skip
_UPRIGHT |= dict.fromkeys('0123456789$*/{}“”"–', 5.0) | dict.fromkeys(".,:;!'’‘[]|", 2.78)
_UPRIGHT |= {" ": 3.33, "-": 3.33, "(": 3.89, ")": 3.89}

_ESCAPES = str.maketrans(
    {special: "\\" + special for special in "%&#$_{}"}
    | {"\\": r"\textbackslash{}", "^": r"\textasciicircum{}", "~": r"\textasciitilde{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "\n": " ", "\r": " "}
)
# What pdflatex sets in its default encoding, and the signs that it has only in mathematics.
_NATIVE = "ßæœøłÆŒØŁ§¶£°…"
_NATIVE_ACCENTS = "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327"
_REPLACED = {"“": "``", "”": "''", "‘": "`", "’": "'", "–": "--", "—": "---", "\u00a0": "~", "−": "$-$"}
_REPLACED |= {"≤": r"$\le$", "≥": r"$\ge$", "≠": r"$\ne$", "×": r"$\times$", "∞": r"$\infty$", "²": "$^2$"}
_REPLACED |= {"∝": r"$\propto$", "≈": r"$\approx$", "±": r"$\pm$", "→": r"$\to$"}


def letter(name: str) -> Atom | None:
    """A Latin letter, or a Greek one by its name or character."""
    if name in _ITALIC:
        return Atom(name, name, _ITALIC[name], "letter")
    name = _GREEK_NAMES.get(name, name)
    return Atom("\\" + name, *GREEK[name], "letter") if name in GREEK else None


def known(name: str) -> Atom:
    """One of our own letters, or else an upright operator."""
    return letter(name) or operator(name)


def operator(name: str) -> Atom:
    if not (name.isascii() and name.isalnum()):
        return words(name)
    built_in = "exp log max min sin cos tan cot sec csc sinh cosh tanh coth arcsin arccos arctan lim"
    tex = "\\" + name if name in built_in.split() else rf"\operatorname{{{name}}}"
    return Atom(tex, name, upright_width(name), "operator")


def words(text: str) -> Atom:
    return Atom(rf"\text{{{escaped(text)}}}", text, upright_width(text), "word")


def digits(text: str) -> Atom:
    return Atom(text, text, upright_width(text), "number")


def upright_width(text: str) -> float:
    return sum(_UPRIGHT.get(c) or (50 if portable(c).startswith("(") else 8.4) for c in text)


def escaped(text: str) -> str:
    """Text that stays text in LaTeX."""
    return text.translate(_ESCAPES)


def portable(tex: str) -> str:
    """The same for pdflatex, which stops at a character that it has no glyph for. Such are always in text."""
    return tex if tex.isascii() else "".join(map(_portable, unicodedata.normalize("NFC", tex)))


def _portable(character: str) -> str:
    if character.isascii() or character in _NATIVE:
        return character
    if character in _GREEK_NAMES:
        return f"$\\{_GREEK_NAMES[character]}$"
    parts = unicodedata.normalize("NFD", character)
    if len(parts) == 2 and parts[1] in _NATIVE_ACCENTS and character < "\u0180":
        return character
    return _REPLACED.get(character, f"(U+{ord(character):04X})")
