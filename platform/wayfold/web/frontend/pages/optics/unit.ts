import type { Run } from "../../api/requests";

/** The unit of a run's distance. Two of the distances are shares, which have none. */
export const distanceUnit = (run: Run, geographic?: boolean) =>
  ["lcss", "edr"].includes(run.parameters.distance as string) ? "" : geographic ? "m" : "units";
