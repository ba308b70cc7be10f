"""Install and compile everything now, so that later runs need no network and no compiler."""

from asymreg.terminal import say
from asymreg.toolchain import tools
from asymreg.toolchain.cache import cache_home
from asymreg.toolchain.compiler import compile_all


def setup(portable: bool = False) -> None:
    """With `portable`, compile for older CPUs as well as for this one."""
    say(f"CmdStan {tools.cmdstan_version()} and Quarto {tools.package_version('quarto')} are in {tools.prefix()}.")
    executables = compile_all(portable)
    say(f"Ready: {len(executables)} compiled in {cache_home() / 'stan'}. No network is needed from here on.")


if __name__ == "__main__":
    setup()
