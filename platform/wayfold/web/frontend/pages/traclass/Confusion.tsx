/** The confusion matrix with each class's scores. A cell shows its trajectories on the map. */
import { useList } from "../../address";
import type { Run } from "../../api/requests";
import { clusterColour, css, shade } from "../../colours";
import { counted, duration, score, whole } from "../../format";
import { Key } from "../../parts/facts";
import { Panel } from "../../parts/layout";
import { Choice, type Column, Table } from "../../parts/Table";
import type { ClassifierReport } from "./patterns";

/** The chosen cell: the actual class, or -1 for any, and the predicted class. */
export function useCell() {
  const [listed, set] = useList("cell");
  const cell = listed.length === 2 ? listed.map(Number) : null;
  const is = (actual: number, predicted: number) => cell?.[0] === actual && cell[1] === predicted;
  return {
    cell,
    is,
    toggle: (actual: number, predicted: number) => set(is(actual, predicted) ? [] : [actual, predicted]),
  };
}

const NAMED_COLUMNS = 4;

export function Confusion({ run, report }: { run: Run; report: ClassifierReport }) {
  const { is, toggle } = useCell();
  const { classes } = report;
  const counts = new Map(
    report.confusion.map((one) => [JSON.stringify([one.actual, one.predicted]), one.count]),
  );
  const { accuracy, accuracy_spread, majority_baseline, seconds_fold_training, seconds_fold_prediction } =
    run.metrics;
  const { folds, repeats } = run.parameters as Record<string, number>;
  const [few, validated] = [classes.length <= NAMED_COLUMNS, run.kind !== "apply"];
  const named = few || classes.every((label) => label.length <= 2);
  const scoresOf = (label: string) => report.scores.find((one) => one.label === label);
  const given = (predicted: string, column: number): Column<string> => ({
    title: named ? predicted : column + 1,
    meaning: predicted,
    class: "given",
    cell: (actual, row) => {
      const count = counts.get(JSON.stringify([actual, predicted]));
      if (!count) return null;
      const [share, words] = [count / scoresOf(actual)!.count, `${actual} as ${predicted}`];
      const style = { background: css(shade(0.1 + 0.8 * share)), color: share > 0.55 ? "white" : "" };
      return (
        <button
          aria-label={words}
          title={words}
          aria-pressed={is(row, column)}
          style={style}
          onClick={() => toggle(row, column)}
        >
          {whole(count)}
        </button>
      );
    },
  });
  return (
    <Panel title="Confusion" class="confusion">
      <p>
        Accuracy <b>{score(accuracy)}</b>
        {validated && ` ± ${score(accuracy_spread)}`}; the largest class alone gives{" "}
        {score(majority_baseline)}.
      </p>
      <Table
        class={few ? "dense" : "dense many"}
        rows={classes}
        columns={[
          {
            title: few ? "Actual ↓ as →" : "As →",
            meaning: "Rows are the actual classes, and columns the predicted ones",
            class: "clips",
            cell: (label, row) => (
              <span title={label}>
                <Key colour={clusterColour(row)}>{named ? label : `${row + 1}. ${label}`}</Key>
              </span>
            ),
          },
          ...classes.map(given),
          { title: "Recall", number: (label) => score(scoresOf(label)?.recall) },
          {
            title: few ? "Precision" : "Prec.",
            meaning: "Precision",
            number: (label) => score(scoresOf(label)?.precision),
          },
        ]}
      />
      <p class="quiet">
        {validated &&
          `Held-out answers of ${folds} folds, added over ${counted(repeats, "repeat")}. A fold took ${duration(seconds_fold_training)} to train and ${duration(seconds_fold_prediction)} to predict. `}
        Click a cell to see its trajectories.
      </p>
    </Panel>
  );
}

/** For data without labels: how many trajectories were given each class. */
export function Tally({ report }: { report: ClassifierReport }) {
  const { cell, toggle } = useCell();
  const given = new Map(Object.entries(report.predicted));
  return (
    <Panel title="Predicted classes" class="confusion">
      <Table
        rows={report.classes}
        keyOf={(_, i) => i}
        chosen={cell?.[1]}
        onChoose={(i) => toggle(-1, i ?? cell![1])}
        columns={[
          { title: "Class", cell: (label, i) => <Choice colour={clusterColour(i)}>{label}</Choice> },
          { title: "Trajectories", number: (label) => whole(given.get(label) ?? 0) },
        ]}
      />
    </Panel>
  );
}
