/** Which clusters are ticked. `hide=2,5` hides two, and `hide=all,2,5` hides all but those two. */
import { toggled, useList } from "../../address";
import type { Schemas } from "../../api/requests";

export function useVisibility() {
  const [listed, set] = useList("hide");
  const marked = new Set(listed);
  const shows = (cluster: number) => marked.has("all") === marked.has(String(cluster));
  return {
    key: listed.join(),
    shows,
    ticked: (cut?: Schemas["Cut"]) =>
      withNoise(cut)
        .filter(({ cluster, size }) => size && shows(cluster))
        .map(({ cluster }) => cluster),
    toggle: (cluster: number) => set(toggled(listed, String(cluster))),
    set,
  };
}

export const withNoise = (cut?: Schemas["Cut"]) => [
  ...(cut?.clusters ?? []),
  ...(cut?.noise ? [{ cluster: -1, name: null, size: cut.noise, typical: null }] : []),
];
