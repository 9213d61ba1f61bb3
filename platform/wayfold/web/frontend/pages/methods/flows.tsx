/** A stored flow map. */
import { useMemo } from "preact/hooks";
import { useNumber } from "../../address";
import { useApi } from "../../api/hooks";
import { path, type Run, type Schemas } from "../../api/requests";
import { clusterName } from "../../format";
import { Select } from "../../parts/controls";
import { usePalette } from "../clusters/summary";
import { FlowMap } from "../flows/FlowMap";

export default function StoredFlows({ run }: { run: Run }) {
  const loaded = useApi<Schemas["Flows"]>(path`/flows/${run.name}`);
  const source = useApi<Run>(run.within && path`/runs/${run.within.run}`).value;
  const [only, setOnly] = useNumber("cluster");
  const value = useMemo(() => {
    const map = loaded.value;
    if (!map || only === null) return map;
    const isOwn = (row: { cluster: number | null }) => row.cluster === only;
    const visits = map.visits.filter(isOwn);
    const trajectories = visits.reduce((all, row) => all + row.starts, 0);
    return { ...map, visits, moves: map.moves.filter(isOwn), trajectories, counted: trajectories };
  }, [loaded.value, only]);
  return (
    <FlowMap of={run} loaded={{ ...loaded, value }} colourOf={usePalette(source)}>
      {run.within && run.within.clusters.length > 1 && (
        <Select
          label="Cluster"
          labelled
          value={only}
          onChange={(cluster) => setOnly(cluster ? +cluster : null)}
          options={[["", "all"], ...run.within.clusters.map((one) => [one, clusterName(one)] as const)]}
        />
      )}
    </FlowMap>
  );
}
