"""The words and signs of the notation, in plain text, Unicode and LaTeX."""

from __future__ import annotations


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())


def spelled(table: dict[str, str]) -> dict[str, str]:
    """Turn {meaning: its spellings} into {spelling: meaning}."""
    return {spelling: meaning for meaning, spellings in table.items() for spelling in spellings.split()}


_LOWER_GREEK = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi omicron pi rho sigma tau "
    "upsilon phi chi psi omega"
)
GREEK_LETTERS = {
    **dict(zip("αβγδεζηθικλμνξοπρστυφχψω", _LOWER_GREEK.split(), strict=True)),
    **dict(zip("ΑΒΓΔΕΖΗΘΙΚΛΜΝΞΟΠΡΣΤΥΦΧΨΩ", _LOWER_GREEK.title().split(), strict=True)),
    "ℓ": "ell",
}
GREEK = frozenset(GREEK_LETTERS.values()) | {"lam"}

# Each sign under the kind of token that it gives.
SIGNS = spelled(
    {
        "+": "+",
        "-": "- − – —",
        "*": r"* × · ⋅ ∗ ∙ \cdot \times \ast",
        "/": r"/ ÷ ⁄ ∕ \div",
        "^": "^ **",
        "_": "_",
        "!": "!",
        "%": r"% \%",
        "'": r"' ′ ’ \prime",
        "star": r"\star",
        "(": "(",
        ")": ")",
        "[": r"[ \lbrack",
        "]": r"] \rbrack",
        "{": r"{ \{ \lbrace",
        "}": r"} \} \rbrace",
        "⌊": r"⌊ \lfloor",
        "⌋": r"⌋ \rfloor",
        "⌈": r"⌈ \lceil",
        "⌉": r"⌉ \rceil",
        "|": r"| ‖ \vert \lvert \rvert \| \Vert",
        "given": r"∣ \mid given",
        ",": r", if for where with when \forall ∀",
        ";": ";",
        ":": r": \colon",
        "&": "&",
        "row": r"\\ \cr",
        "gap": r"\quad \qquad",
        "..": "..",
        "dots": r"... … ⋯ \dots \ldots \cdots \dotsc \dotsb",
        "=": "= ==",
        ":=": r":= ≔ ≡ \equiv \coloneqq \triangleq",
        "!=": r"!= ≠ \ne \neq",
        "<": r"< \lt",
        ">": r"> \gt",
        "<=": r"<= ≤ ⩽ \le \leq \leqslant",
        ">=": r">= ≥ ⩾ \ge \geq \geqslant",
        "≈": r"≈ ~= ≃ \approx \simeq \doteq \cong",
        "∝": r"∝ propto \propto \varpropto",
        "⊥": r"⊥ ⫫ \perp",
        "in": r"in ∈ \in",
        "->": r"-> → \to \rightarrow",
        "~": r"~ ∼ \sim",
        "implies": r"=> ⇒ ⇔ ⟹ \Rightarrow \Leftrightarrow \Longrightarrow \Longleftrightarrow \implies \iff",
        "and": r"and ∧ ∩ \land \wedge \cap \&",
        "or": r"or ∨ ∪ \lor \vee \cup",
        "not": r"not ¬ \neg \lnot",
        "otherwise": "otherwise else elsewhere o.w",
        "infinity": r"oo inf Inf infty infinity ∞ \infty",
        "sum": r"∑ \sum",
        "product": r"∏ \prod",
        "integral": r"∫ \int",
        "limit": r"\lim",
        "frac": r"\frac \dfrac \tfrac \cfrac \nicefrac \sfrac",
        "binom": r"\binom \dbinom \tbinom",
        "choose": r"\choose",
        "over": r"\over",
        "root": r"√ \sqrt",
        "decoration": r"\underbrace \overbrace \underline \cancel \bcancel \boxed",
    }
)
RELATIONS = words("= := =! != < > <= >= ≈ ∝ in -> ⊥")
CLOSERS = {"(": ")", "[": "]", "{": "}", "⌊": "⌋", "⌈": "⌉", "begin": "end"}
ACCENTS = spelled(
    {
        "bar": "\\bar \\overline \u0304 \u0305",
        "hat": "\\hat \\widehat \u0302",
        "tilde": "\\tilde \\widetilde \u0303",
    }
)
LETTERS = {
    **{f"\\{name}": name for name in GREEK},
    **{f"\\var{name}": name for name in ("epsilon", "theta", "phi", "rho", "sigma")},
    **spelled({"∂": r"∂ \partial", "c": r"\complement", "indicator": "𝟙"}),
}

# LaTeX that changes only the look.
UNSEEN = words(
    r"\left \right \middle \big \Big \bigg \Bigg \bigl \Bigl \biggl \Biggl \bigr \Bigr \biggr \Biggr \bigm "
    r"\Bigm \, \; \: \! \> \limits \nolimits \displaystyle \textstyle \scriptstyle \nonumber \notag \enspace "
    r"\thinspace \rm \bf \it \cal \vec \mathop \mathrel \allowbreak $ \( \) \[ \] "
    r"\small \normalsize \large \Large \LARGE \huge \Huge"
)
UNSEEN_WITH_ARGUMENT = words(r"\label \tag \color \textcolor \hspace \vspace \phantom \hphantom \vphantom")
TEXT_FONTS = words(r"\text \textrm \textit \textbf \textsf \texttt \textnormal \mbox \operatorname")
MATH_FONTS = words(
    r"\mathrm \mathit \mathbf \mathsf \mathtt \mathbb \mathbbm \mathds \mathcal \mathscr \boldsymbol \bm \pmb"
)

# These may stand before their argument without brackets.
BRACKETLESS = words(
    "exp log ln Log Ln log2 log10 sin cos tan cot sec csc sinh cosh tanh coth sech asin acos atan "
    "arcsin arccos arctan logit expit sqrt erf erfc"
)
QUESTIONS = spelled(
    {
        "E": "E",
        "Var": "Var V var variance",
        "SD": "SD sd std",
        "Cov": "Cov cov",
        "Corr": "Corr corr Cor cor",
        "P": "P Pr Prob",
        "odds": "odds Odds",
        "BF": "BF bayes_factor",
        "pdf": "pdf pmf",
        "logpdf": "logpdf logpmf",
        "cdf": "cdf",
        "sf": "sf",
        "quantile": "quantile",
        "mgf": "mgf",
        "mode": "mode Mode",
        "median": "median Median",
        "skewness": "skewness Skew skew",
        "kurtosis": "kurtosis Kurt kurt",
        "entropy": "entropy",
        "KL": "KL",
        "normalizer": "normalizer normaliser",
        "value": "value",
        "likelihood": "likelihood",
        "loglikelihood": "loglikelihood loglik",
        "score": "score",
        "sufficient": "sufficient",
        "mle": "mle MLE",
        "fisher": "fisher",
        "jeffreys": "jeffreys",
        "conjugate": "conjugate",
        "interval": "interval",
        "hdi": "hdi HDI hpd",
        "partition": "partition",
        "independent": "independent",
    }
)
FUNCTIONS = (
    BRACKETLESS
    | QUESTIONS.keys()
    | words(
        "abs sign sgn floor ceil ceiling min max sum prod mean gamma Gamma lgamma loggamma digamma trigamma "
        "polygamma psi zeta Phi binomial choose factorial erfinv besseli besselk besselj polylog Ei "
        "lowergamma uppergamma indicator integral integrate diff"
    )
)
# Before a round bracket these are factors, not functions, where the problem uses them as quantities.
ALSO_QUANTITIES = words("E V P psi zeta Phi sd var mean")
KEYWORDS = words("rate scale shape loc sd var precision mean counts trials failures df size prob lower upper")
# What these letters ask, where nothing else defines them.
BY_LETTER = {"L": "likelihood", "ell": "loglikelihood", "H": "entropy"}
# f_X(x), F_X(x) and their kin.
OF_A_VARIABLE = {"f": "pdf", "p": "pdf", "F": "cdf", "S": "sf", "M": "mgf"}
# How tightly each kind of operator binds.
OR, AND, NOT, RELATION, RANGE, SUM, TERM = range(1, 8)
