"""The programs that asymreg needs beside Python, and the caches that hold them."""
