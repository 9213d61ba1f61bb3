/** The confusion matrix with each class's scores. A cell shows its trajectories on the map. */
import { useList } from "../../address";
import type { Run, Schemas } from "../../api/requests";
import { clusterColour, css, shade } from "../../colours";
import { counted, score, seconds, whole } from "../../format";
import { Swatch } from "../../parts/runs";

type Report = Schemas["ClassifierReport"];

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

export function Confusion({ run, report }: { run: Run; report: Report }) {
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
  return (
    <section class="panel confusion">
      <h2>Confusion</h2>
      <p>
        Accuracy <b>{score(accuracy)}</b>
        {validated && ` ± ${score(accuracy_spread)}`}; the largest class alone gives{" "}
        {score(majority_baseline)}.
      </p>
      <div class="scrolls">
        <table class={few ? "" : "dense"}>
          <thead>
            <tr>
              <th title="Rows are the actual classes, and columns the predicted ones">
                {few ? "Actual ↓ as →" : "As →"}
              </th>
              {classes.map((label, i) => (
                <th class="given" title={label}>
                  {named ? label : i + 1}
                </th>
              ))}
              <th class="number">Recall</th>
              <th class="number" title="Precision">
                {few ? "Precision" : "Prec."}
              </th>
            </tr>
          </thead>
          <tbody>
            {classes.map((actual, row) => {
              const scores = report.scores.find((one) => one.label === actual);
              return (
                <tr>
                  <th title={actual}>
                    <Swatch colour={clusterColour(row)} /> {!named && `${row + 1}. `}
                    {actual}
                  </th>
                  {classes.map((predicted, column) => {
                    const count = counts.get(JSON.stringify([actual, predicted]));
                    if (!count) return <td class="given" />;
                    const share = count / scores!.count;
                    return (
                      <td class="given">
                        <button
                          aria-label={`${actual} as ${predicted}`}
                          title={`${actual} as ${predicted}`}
                          aria-pressed={is(row, column)}
                          style={{
                            background: css(shade(0.1 + 0.8 * share)),
                            color: share > 0.55 ? "white" : "",
                          }}
                          onClick={() => toggle(row, column)}
                        >
                          {whole(count)}
                        </button>
                      </td>
                    );
                  })}
                  <td class="number">{score(scores?.recall)}</td>
                  <td class="number">{score(scores?.precision)}</td>
                </tr>
              );
            })}
          </tbody>
        </table>
      </div>
      <p class="quiet">
        {validated &&
          `Held-out answers of ${folds} folds, added over ${counted(repeats, "repeat")}. A fold took ${seconds(seconds_fold_training)} to train and ${seconds(seconds_fold_prediction)} to predict. `}
        Click a cell to see its trajectories.
      </p>
    </section>
  );
}

/** For data without labels: how many trajectories were given each class. */
export function Tally({ report }: { report: Report }) {
  const { is, toggle } = useCell();
  const given = new Map(Object.entries(report.predicted));
  return (
    <section class="panel confusion">
      <h2>Predicted classes</h2>
      <div class="scrolls">
        <table>
          <tbody>
            {report.classes.map((label, i) => (
              <tr aria-selected={is(-1, i)}>
                <td>
                  <button class="link" onClick={() => toggle(-1, i)}>
                    <Swatch colour={clusterColour(i)} /> {label}
                  </button>
                </td>
                <td class="number">{whole(given.get(label) ?? 0)}</td>
              </tr>
            ))}
          </tbody>
        </table>
      </div>
    </section>
  );
}
