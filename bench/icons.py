"""Times `rastrum icon` on a list of 10,000 items, with their files, beside only writing as many.

python3 bench/icons.py build/rastrum [FOLDER_OF_MODELS [FOLDER_OF_TEXTURES]]
"""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ITEMS = 10000


def seconds_for(command: list[str | Path]) -> float:
    start = time.perf_counter()
    subprocess.run(command, stdout=subprocess.DEVNULL, check=True)
    return time.perf_counter() - start


def main() -> None:
    folder = Path(sys.argv[2]) if len(sys.argv) > 2 else Path(__file__).parents[1] / "examples"
    models = sorted(str(path.resolve()) for path in folder.glob("*.ob2"))
    items = [
        {"name": i, "model": models[i % len(models)], "pitch": i % 400, "yaw": 7 * i}
        for i in range(ITEMS)
    ]
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        (scratch / "items.json").write_text(json.dumps(items))
        command: list[str | Path] = [sys.argv[1], "icon", "--list", scratch / "items.json"]
        command += ["--outline", "--shadow", "302020", *(f"--textures={t}" for t in sys.argv[3:4])]
        print(f"{ITEMS} icons of {len(models)} models, in seconds")
        print(f"hashes only            {seconds_for(command):.2f}")
        print(f"files                  {seconds_for([*command, '-o', scratch / 'all']):.2f}")
        alone = seconds_for([*command, "--threads", "1", "-o", scratch / "one"])
        print(f"files, on one thread   {alone:.2f}")
        copying = seconds_for(["cp", "-r", scratch / "one", scratch / "copy"])
        print(f"cp -r of those files   {copying:.2f}")


if __name__ == "__main__":
    main()
