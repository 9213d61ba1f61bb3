import { createContext } from "preact";

/** The unit of a merge history's losses, for the plots under a method's page. */
export const LossUnit = createContext("nats");
