/** What the views share that summarise a dataset, or the ticked clusters of a run. */
import { useCallback } from "preact/hooks";
import { useApi } from "../../api/hooks";
import { type Dataset, isRun, path, type Run, type Schemas } from "../../api/requests";
import { clusterColour, slate } from "../../colours";
import { ClusterList } from "./ClusterList";

/** The colours of a run's clusters. Those of a projection follow from where they lie in it. */
export function usePalette(run: Run | undefined) {
  const isPlane = run?.method === "sammon";
  const colours = useApi<Schemas["Cells"]>(isPlane ? path`/runs/${run.name}/tessellation` : null).value
    ?.colouring.colours;
  return useCallback((cluster: number) => clusterColour(colours?.[cluster] ?? cluster), [colours]);
}

/** A dataset has one colour, and no `list` of clusters. */
export function useSummary(of: Run | Dataset) {
  const run = isRun(of) ? of : undefined;
  const [cut, palette] = [
    useApi<Schemas["Cut"]>(run ? path`/runs/${run.name}/clusters` : null),
    usePalette(run),
  ];
  return {
    cut: cut.value,
    colourOf: run ? palette : slate,
    list: run && <ClusterList run={run} cut={cut} colourOf={palette} />,
  };
}
