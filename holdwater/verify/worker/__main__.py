"""Loads this folder under a name that no project uses. Any Python can parse this file and say that it is too old."""

import importlib
import os
import sys
import types

if tuple(sys.version_info) < (3, 10):
    sys.exit("This needs Python 3.10 or later, and the project's is " + sys.version.split()[0] + ".")

here = os.path.dirname(os.path.abspath(__file__))
sys.path[:] = [path for path in sys.path if os.path.realpath(path) != os.path.realpath(here)]
package = sys.modules["holdwater_worker"] = types.ModuleType("holdwater_worker")
package.__path__ = [here]
folder = sys.argv.pop()
importlib.import_module("holdwater_worker." + sys.argv.pop()).main(folder)
