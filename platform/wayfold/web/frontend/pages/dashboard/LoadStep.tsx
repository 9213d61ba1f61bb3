/** Step 1 of the dashboard: bringing in data. */
import type { Dataset } from "../../api/requests";

interface Props {
  /** The dataset that is chosen now. */
  dataset?: Dataset;
  /** Call with the name of a dataset that has just been stored. */
  onLoaded: (name: string) => void;
}

export function LoadStep(_: Props) {
  return null;
}
