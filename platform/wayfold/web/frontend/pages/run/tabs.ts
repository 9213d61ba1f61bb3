/** The views that every clustering run has, after its method's own. */
import type { ComponentType } from "preact";
import type { Run } from "../../api/requests";
import { Cube } from "../cube/Cube";
import { Features } from "../features/Features";
import { Flows } from "../flows/Flows";
import { Profiles } from "./Profiles";

export const TABS: Record<string, ComponentType<{ run: Run }>> = {
  Profiles,
  Features,
  Flows,
  Cube,
};
