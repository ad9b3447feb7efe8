"""Every rule, in the order in which it is tried: master identities first, then the moves towards them."""

from __future__ import annotations

from collections.abc import Sequence

import sympy

from symbayes.algebra.solve import KINKS
from symbayes.calculus import affine, lemmas, pieces, rewrites, substitutions
from symbayes.calculus.kernel import Kernel
from symbayes.calculus.masters import algebraic, bessel, beta, elementary, gamma, gaussian, zeta
from symbayes.calculus.move import Rule
from symbayes.calculus.series import classical, index, moments, powers

INTEGRALS: tuple[Rule, ...] = (
    gamma.gamma_integral,
    beta.beta_integral,
    gaussian.gaussian_integral,
    elementary.power_rule,
    beta.beta_on_half_line,
    beta.partial_beta,
    gamma.incomplete_gamma,
    gaussian.partial_gaussian,
    elementary.polynomial,
    elementary.damped_wave,
    pieces.locate_poles,
    algebraic.radical,
    algebraic.rational_function,
    algebraic.rational_mellin,
    algebraic.cauchy_logarithm,
    beta.quadratic_tail,
    bessel.bessel_k_integral,
    bessel.partial_bessel,
    bessel.basset_integral,
    bessel.round_the_circle,
    gaussian.gaussian_with_erf,
    gaussian.gaussian_with_wave,
    gaussian.parabolic_cylinder,
    gamma.gamma_with_wave,
    gamma.kummer_integral,
    gamma.tricomi_integral,
    zeta.zeta_integral,
    rewrites.definitions,
    substitutions.transformed_variable,
    rewrites.open_logarithms,
    affine.standardise,
    affine.symmetry,
    substitutions.essential_logarithm,
    substitutions.exponential_substitution,
    affine.shift_to_start,
    lemmas.two_tails,
    substitutions.power_substitution,
    affine.centre_quadratic,
    beta.irreducible_euler,
    rewrites.separate_functions,
    rewrites.separate_high_powers,
    affine.shift_to_root,
    affine.shift_to_anchor,
    rewrites.open_exponent,
    rewrites.double_angle,
    rewrites.separate_powers,
    rewrites.product_to_sum,
    lemmas.derivative_in_exponent,
    substitutions.mobius_substitution,
    beta.euler_integral,
    substitutions.chain_rule,
    affine.split_at_zero,
    affine.reflection,
    substitutions.half_angle_substitution,
    substitutions.trigonometric_substitution,
    substitutions.logarithmic_substitution,
    lemmas.by_parts_from_infinity,
    lemmas.by_parts_from_below,
    lemmas.by_parts_from_above,
    substitutions.power_inside_sums,
    lemmas.exchange_order,
    rewrites.separate_fractions,
    rewrites.factor_quadratic,
    substitutions.hyperbolic_substitution,
    affine.centre_range,
)

SUMS: tuple[Rule, ...] = (
    index.few_terms,
    index.plain_ends,
    index.zero_terms,
    rewrites.definitions,
    rewrites.open_logarithms,
    powers.power_sum,
    powers.geometric_series,
    classical.classical_series,
    index.shift_index,
    moments.absorption,
    classical.vandermonde,
    index.short_sum,
    index.missing_terms,
    classical.partial_series,
    powers.zeta_series,
    powers.rational_series,
    powers.cotangent_series,
    powers.tree_series,
    moments.differences,
    rewrites.separate_functions,
    index.two_halves,
    index.vanishing_start,
    rewrites.separate_fractions,
    index.locate_zeros,
    moments.telescoping,
    rewrites.separate_powers,
    index.long_sum,
    classical.hypergeometric_series,
    index.reverse,
    lemmas.two_tails,
)

# Moves that could otherwise undo each other, or go on for ever. Each group may be used so often in a chain.
RATIONS: tuple[tuple[set[Rule], int], ...] = (
    ({substitutions.logarithmic_substitution, substitutions.essential_logarithm}, 1),
    ({substitutions.mobius_substitution}, 1),
    ({substitutions.hyperbolic_substitution, substitutions.trigonometric_substitution}, 1),
    ({substitutions.power_substitution, substitutions.power_inside_sums}, 2),
    ({affine.shift_to_root, affine.shift_to_anchor}, 2),
    ({affine.centre_range, affine.symmetry}, 2),
    ({lemmas.by_parts_from_infinity, lemmas.by_parts_from_below, lemmas.by_parts_from_above}, 3),
    ({lemmas.exchange_order}, 2),
    ({lemmas.two_tails}, 1),
    ({rewrites.separate_powers}, 3),
    ({moments.absorption}, 2),
    ({affine.standardise}, 3),
    ({index.reverse}, 1),
    ({moments.telescoping}, 1),
)
# These make progress each time. No other move is made twice running.
REPEATABLE: set[Rule] = {
    pieces.pieces,
    rewrites.definitions,
    rewrites.separate_powers,
    moments.absorption,
    affine.standardise,
    lemmas.derivative_in_exponent,
    lemmas.by_parts_from_infinity,
    lemmas.by_parts_from_below,
    lemmas.exchange_order,
}


def rules_for(kernel: Kernel, trail: tuple[Rule, ...]) -> Sequence[Rule]:
    """The rules to try on a kernel that was reached by the trail of moves."""
    if not trail:
        return _of_its_kind(kernel)
    spent = set(trail[-1:]) - REPEATABLE
    if trail[-1:] == (substitutions.logarithmic_substitution,):
        spent.add(substitutions.exponential_substitution)
    for group, ration in RATIONS:
        if not group.isdisjoint(trail) and sum(rule in group for rule in trail) >= ration:
            spent |= group
    return [rule for rule in _of_its_kind(kernel) if rule not in spent]


def _of_its_kind(kernel: Kernel) -> tuple[Rule, ...]:
    if kernel.applying(*KINKS):
        return (
            (index.short_sum, pieces.pieces, index.long_sum)
            if kernel.support.discrete
            else (affine.symmetry, pieces.pieces)
        )
    if kernel.support.discrete:
        return SUMS
    if kernel.applying(sympy.floor, sympy.ceiling):
        return (lemmas.unit_steps,)
    return INTEGRALS if kernel.is_plain else (substitutions.chain_rule,)
