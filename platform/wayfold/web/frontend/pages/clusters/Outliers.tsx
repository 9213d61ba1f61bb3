/** The trajectories that fit the clusters worst. The address holds how many are shown. */
import { useNumber, useParameter } from "../../address";
import { type Loaded, useApi } from "../../api/hooks";
import { path, type Run, type Schemas, withQuery } from "../../api/requests";
import { clusterName } from "../../format";
import { Select } from "../../parts/controls";
import { Panel } from "../../parts/layout";
import { Choice, Table } from "../../parts/Table";

export const OUTLIER_COUNTS = [20, 50, 100, 300];

export function useOutliers(run: Run) {
  const [count] = useNumber("outliers");
  return useApi<Schemas["Outliers"]>(
    count === null ? null : withQuery(path`/runs/${run.name}/outliers`, { limit: Math.ceil(count) }),
  );
}

export function Outliers({ loaded }: { loaded: Loaded<Schemas["Outliers"]> }) {
  const [[count, setCount], [picked, pick]] = ["outliers", "trajectory"].map(useParameter);
  if (count === null) return null;
  const rows = loaded.value?.outliers;
  return (
    <Panel
      title={rows?.[0]?.outlier_score === null ? "Noise, by id" : "Outliers, the oddest first"}
      class="outliers fills"
      tools={<Select label="Outliers shown" value={count} options={OUTLIER_COUNTS} onChange={setCount} />}
    >
      <Table
        from={loaded}
        class="dense"
        rows={rows}
        empty="This run scores none, and has no noise."
        keyOf={(one) => one.trajectory}
        chosen={picked}
        onChoose={pick}
        columns={[
          {
            title: "Trajectory",
            class: "spare",
            cell: (one) => <Choice title={one.trajectory}>{one.trajectory}</Choice>,
          },
          !!rows?.some((one) => one.object !== one.trajectory) && {
            title: "Object",
            class: "clips",
            cell: (one) => one.object,
          },
          { title: "Cluster", number: (one) => clusterName(one.cluster) },
          {
            title: "Score",
            meaning: "How badly it fits its cluster. About 1 is usual",
            number: (one) => one.outlier_score?.toFixed(1) ?? "–",
          },
        ]}
      />
    </Panel>
  );
}
