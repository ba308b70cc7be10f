"""The programs that asymreg needs beside Python, and the caches that hold them.

`./run` uses cache, pins, install and conda before any environment exists. They, and the errors, paths and
terminal modules that they import, must therefore need only the standard library of Python 3.9.
"""
