/** The trajectories that fit their cluster worst. The address holds the least score of those that are marked. */
import { useMemo } from "preact/hooks";
import { useNumber, useParameter } from "../../address";
import type { Schemas } from "../../api/requests";
import { clusterColour } from "../../colours";
import { clusterName, counted } from "../../format";
import type { Shapes } from "../../map/shapes";
import { NumberInput } from "../../parts/controls";
import { Key } from "../../parts/facts";
import { Panel } from "../../parts/layout";
import { Choice, MOST_ROWS, Table } from "../../parts/Table";
import { useVisibility } from "./visibility";

const MARKED_SHARE = 0.02;

/** `rows` are the marked ones of the ticked clusters, the oddest first. */
export function useOutliers(colouring?: Schemas["Colouring"]) {
  const [least, setLeast] = useNumber("outliers");
  const { key, shows } = useVisibility();
  const scores = colouring?.outlier_scores ?? [];
  const rows = useMemo(() => {
    if (least === null) return null;
    const marked = [...scores.keys()].filter(
      (row) => scores[row] >= least && shows(colouring!.clusters[row]),
    );
    return marked.sort((a, b) => scores[b] - scores[a]);
  }, [colouring, least, key]);
  const usual = () => scores.toSorted((a, b) => b - a)[Math.floor(MARKED_SHARE * scores.length)];
  return {
    least,
    rows,
    setLeast,
    scored: scores.some(Boolean),
    toggle: () => setLeast(least === null ? usual() : null),
  };
}

export function Outliers({ shapes, colouring }: { shapes: Shapes; colouring: Schemas["Colouring"] }) {
  const { least, rows, setLeast } = useOutliers(colouring);
  const [picked, pick] = useParameter("trajectory");
  if (!rows) return null;
  const { clusters, colours, outlier_scores: scores } = colouring;
  const threshold = (
    <label>
      Least score
      <NumberInput min={0} step={0.1} value={least!} onChange={setLeast} />
    </label>
  );
  return (
    <Panel title={counted(rows.length, "outlier")} class="outliers fills" tools={threshold}>
      {shapes.names.length < shapes.total && (
        <p class="quiet">Of the sample on the map. The download scores all.</p>
      )}
      <Table
        class="dense"
        rows={rows}
        empty="None scores so high."
        limit={[MOST_ROWS, "The download scores all."]}
        keyOf={(row) => shapes.names[row]}
        chosen={picked}
        onChoose={pick}
        columns={[
          { title: "Trajectory", class: "spare", cell: (row) => <Choice>{shapes.names[row]}</Choice> },
          {
            title: "Cluster",
            cell: (row) => (
              <Key colour={clusterColour(colours[clusters[row]])}>{clusterName(clusters[row])}</Key>
            ),
          },
          {
            title: "Score",
            meaning: "Its loss against its own cluster, over the usual loss there",
            number: (row) => scores[row].toFixed(1),
          },
        ]}
      />
    </Panel>
  );
}
