"""The paper's figures and tables: which example makes each, and the targets that name them."""

ROOT = "results/paper"
FIGURES = {
    "curve": ["figure_01"],
    "simulations": ["figure_02", "figure_09", "figure_10", "trends"],
    "emg": ["figure_03", "figure_04", "emg_errors"],
    "self_reference": ["figure_05", "figure_06", "figure_07"],
    "search": ["figure_08"],
    "capture": ["capture"],
}
TABLES = {"simulations": ["table_3", "trends"], "emg": ["emg_errors"], "self_reference": ["table_1", "table_2"]}


def files_of(example: str, root: str = ROOT) -> list[str]:
    figures = [f"{root}/figures/{name}.{suffix}" for name in FIGURES.get(example, []) for suffix in ("pdf", "png")]
    return figures + [f"{root}/tables/{name}.csv" for name in TABLES.get(example, [])]


TARGETS = {
    **{example: files_of(example) for example in FIGURES if example != "curve"},
    **{f"figure_{n}": [f"{ROOT}/figures/figure_{n:02}.{suffix}" for suffix in ("pdf", "png")] for n in range(1, 11)},
    **{f"table_{n}": [f"{ROOT}/tables/table_{n}.csv"] for n in range(1, 4)},
}
