"""Time and peak memory of the key audit: `python benchmarks/keys.py [KEYS]`."""

import random
import resource
import sys
import tempfile
import time
from collections.abc import Iterator

from lab.keys.audit import audit_keys, even_masters


def made_up_keys(count: int) -> Iterator[str]:
    """Nearly every group and tag is new, which is the worst case for memory."""
    generator = random.Random(1)
    for number in range(count):
        owner = number // 8
        yield (
            f"user:{owner}:profile\n",
            f"user:{owner}:cart\n",
            f"session:{generator.getrandbits(128):032x}\n",
            f"order:{{{owner}}}:items\n",
            f"order:{{{owner}}}:total\n",
            f"{{jobs}}:mail:{number}\n",
            f"cache:page:/shop/item-{number}\n",
            f'"caf\\xc3\\xa9:{number}"\n',
        )[number % 8]


def main() -> None:
    count = int(sys.argv[1]) if len(sys.argv) > 1 else 1_000_000
    with tempfile.TemporaryFile("w+") as file:
        file.writelines(made_up_keys(count))
        file.seek(0)
        wall_s, cpu_s = time.perf_counter(), time.process_time()
        audit = audit_keys(file, even_masters(3))
        wall_s, cpu_s = time.perf_counter() - wall_s, time.process_time() - cpu_s
    peak_mb = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(f"{audit.keys:,} keys in {wall_s:.2f} s ({cpu_s:.2f} s of CPU), peak {peak_mb:.0f} MB")


if __name__ == "__main__":
    main()
