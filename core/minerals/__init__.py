"""The one source of mineral facts: symbols, formulas, densities and colours."""
