import { test } from "node:test";
import { follow, guide } from "./follow.js";

test("the set-up page installs the package and its command", (t) => follow(t, guide("setup.md")));
