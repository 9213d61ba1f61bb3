/** The tabs that a dataset and every clustering have. */
import { type Dataset, isRun, type Run } from "../api/requests";
import { Cube } from "./cube/Cube";
import { Features } from "./features/Features";
import { Flows } from "./flows/Flows";

export const summariesOf = (of: Run | Dataset) => ({
  Features: <Features of={of} />,
  Flows: <Flows of={of} />,
  ...((isRun(of) || of.times !== "absent") && { Cube: <Cube of={of} /> }),
});
