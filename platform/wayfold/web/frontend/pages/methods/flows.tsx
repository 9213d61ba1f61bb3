/** A stored flow map. */
import { useMemo } from "preact/hooks";
import { useNumber } from "../../address";
import { useApi } from "../../api/hooks";
import { path, type Run, type Schemas } from "../../api/requests";
import { FlowMap } from "../flows/FlowMap";
import { usePalette } from "../run/Summary";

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
    <FlowMap run={run} loaded={{ ...loaded, value }} colourOf={usePalette(source)}>
      <h2>Flows</h2>
      {run.within && run.within.clusters.length > 1 && (
        <label>
          Cluster
          <select
            value={only ?? ""}
            onChange={({ currentTarget: { value } }) => setOnly(value ? +value : null)}
          >
            <option value="">all</option>
            {run.within.clusters.map((one) => (
              <option value={one}>{one < 0 ? "noise" : one}</option>
            ))}
          </select>
        </label>
      )}
    </FlowMap>
  );
}
