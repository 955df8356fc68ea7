"""A constant that is read and never uploaded is found from machine code alone, whichever family
of instructions reads it, on each architecture that nvcc knows."""

import unittest

from support import PROGRAMS, findings, link, main, nvcc, report, run, tool

SOURCE = PROGRAMS / "families" / "main.cu"


class Families(unittest.TestCase):
    def test_each_on_each_architecture(self):
        targets = run(tool("NVCC"), "--list-gpu-code").split()
        for number in sorted(int(name[3:]) for name in targets if name[3:].isdigit()):
            if number < 75:
                continue
            with self.subTest(number):
                code = f"-gencode=arch=compute_{number},code=sm_{number}"
                program = link("app", nvcc("main.o", "-c", code, SOURCE))
                modules = report("ls", program)["modules"]
                (image,) = (image for module in modules for image in module["images"])
                self.assertEqual(image["arch"], f"sm_{number}")
                names = {constant["name"] for constant in image["constants"]}
                self.assertGreater(len(names), 90)
                read = {name for name in names if number >= 90 or not name.startswith("sm90_")}
                found = findings(program)
                self.assertEqual(
                    {finding[2] for finding in found if finding[:2] == ("warning", "never-written")}, read
                )
                # A neighbour that takes the credit would hide a family behind another.
                for constant in image["constants"]:
                    readers = [f"read_{constant['name']}"] if constant["name"] in read else []
                    self.assertEqual([name.split("(")[0] for name in constant["readers"]], readers)
                self.assertEqual({finding for finding in found if finding[0] == "error"}, set())


if __name__ == "__main__":
    main()
