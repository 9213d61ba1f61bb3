/** The views that every clustering run has, after its method's own. */
import type { ComponentType } from "preact";
import type { Run } from "../../api/requests";
import { Profiles } from "./Profiles";

export const TABS: Record<string, ComponentType<{ run: Run }>> = {
  Profiles,
};
