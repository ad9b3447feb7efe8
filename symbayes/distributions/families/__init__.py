"""The named families, one file each, and the catalogue that finds a file without importing the others."""

from __future__ import annotations

from typing import NamedTuple


class Entry(NamedTuple):
    """The `kind` of support is as `recognise.kind` names it. Aliases are in lower case."""

    module: str
    kind: str
    aliases: tuple[str, ...] = ()


# Where several families have one kernel, the first is its name.
CATALOGUE = {
    "Bernoulli": Entry("bernoulli", "finite", ("bern", "ber")),
    "DiscreteUniform": Entry("discrete_uniform", "finite", ("dunif", "du")),
    "Binomial": Entry("binomial", "finite", ("bin", "binom", "bi")),
    "BetaBinomial": Entry("beta_binomial", "finite", ("betabin", "betabinom", "bb")),
    "Hypergeometric": Entry("hypergeometric", "finite", ("hypergeom", "hyper", "hg")),
    "Poisson": Entry("poisson", "counts", ("poi", "pois", "poiss", "po")),
    "Geometric": Entry("geometric", "counts", ("geom", "geo")),
    "NegativeBinomial": Entry("negative_binomial", "counts", ("nb", "negbin", "negbinom", "nbinom", "nbin")),
    "Uniform": Entry("uniform", "bounded", ("u", "unif")),
    "Beta": Entry("beta", "bounded", ("be", "bet")),
    "Exponential": Entry("exponential", "half-line", ("exp", "expo", "expon")),
    "Gamma": Entry("gamma", "half-line", ("ga", "gam")),
    "InverseGamma": Entry("inverse_gamma", "half-line", ("ig", "invgamma")),
    "Pareto": Entry("pareto", "half-line", ("pa",)),
    "Lomax": Entry("lomax", "half-line"),
    "BetaPrime": Entry("beta_prime", "half-line"),
    "F": Entry("f", "half-line"),
    "HalfNormal": Entry("half_normal", "half-line"),
    "Rayleigh": Entry("rayleigh", "half-line"),
    "Weibull": Entry("weibull", "half-line", ("weib",)),
    "LogNormal": Entry("log_normal", "half-line", ("lognorm", "lnorm")),
    "InverseGaussian": Entry("inverse_gaussian", "half-line", ("wald", "invgauss")),
    "ChiSquared": Entry("chi_squared", "half-line", ("chisq", "chi2", "chisquare")),
    "ScaledInverseChiSquared": Entry("scaled_inverse_chi_squared", "half-line", ("scaledinvchisq",)),
    "Normal": Entry("normal", "line", ("n", "norm", "gaussian")),
    "Cauchy": Entry("cauchy", "line"),
    "StudentT": Entry("student_t", "line", ("t", "student")),
    "Laplace": Entry("laplace", "line", ("doubleexponential",)),
    "Logistic": Entry("logistic", "line"),
    "Gumbel": Entry("gumbel", "line"),
    "Categorical": Entry("categorical", "vector", ("cat",)),
    "Multinomial": Entry("multinomial", "vector", ("mult", "multinom", "multi")),
    "Dirichlet": Entry("dirichlet", "vector", ("dir",)),
}
