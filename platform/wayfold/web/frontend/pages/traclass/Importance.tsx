/** A classifier's features by importance. One that has a shape can be picked out on the map. */
import { useNumber } from "../../address";
import { clusterColour, SLATE } from "../../colours";
import { percent, whole } from "../../format";
import { Bar } from "../../parts/facts";
import { Panel } from "../../parts/layout";
import { Choice, MOST_ROWS, Table } from "../../parts/Table";
import type { ClassifierReport } from "./patterns";

export function Importance({ report: { features, classes } }: { report: ClassifierReport }) {
  const [chosen, choose] = useNumber("feature");
  const hasShape = (feature: number | null) =>
    features.some((one) => one.feature === feature && one.label !== null);
  return (
    <Panel title="Features by importance" class="class-features fills">
      <Table
        class="dense"
        rows={features}
        empty="No region or route is typical of one class."
        limit={[MOST_ROWS, "The view class_features has all."]}
        keyOf={(one) => one.feature}
        chosen={chosen}
        onChoose={(feature) => choose(hasShape(feature) ? feature : null)}
        columns={[
          {
            title: "Feature",
            class: "spare",
            cell: ({ name, label, trajectories, purity }) =>
              label === null ? (
                name
              ) : (
                <Choice
                  title={`${name}: ${whole(trajectories!)} training trajectories, ${percent(purity ?? 0, 0)} of them ${label}`}
                >
                  {name}
                </Choice>
              ),
          },
          {
            title: "Class",
            meaning: "The class that it is typical of",
            class: "clips",
            cell: (one) => one.label,
          },
          {
            title: "Importance",
            meaning: "Its share of all contributions to the training trajectories' answers",
            number: ({ label, importance }) => [
              percent(importance),
              <Bar
                share={importance / (features[0].importance || 1)}
                colour={label === null ? SLATE : clusterColour(classes.indexOf(label))}
              />,
            ],
          },
        ]}
      />
    </Panel>
  );
}
