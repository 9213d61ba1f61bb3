/** Going to a step by slider or by number, and replaying the merges. */
import { useEffect, useState } from "preact/hooks";
import { setParameter, useNumber } from "../../address";
import { whole } from "../../format";

const REPLAY_MILLISECONDS = 450;

export function useStep(): [number | null, (step: number | null) => void] {
  const [step, set] = useNumber("step");
  return [
    step,
    (to) => {
      setParameter("pair", null); // A pair belongs to the step that it was chosen at.
      set(to);
    },
  ];
}

export function StepBar({ last, cutAfter }: { last: number; cutAfter: number }) {
  const [step, setStep] = useStep();
  const [playing, setPlaying] = useState(false);
  const at = step ?? cutAfter;
  useEffect(() => {
    if (!playing) return;
    if (at >= last) return setPlaying(false);
    const timer = setTimeout(() => setStep(at + 1), REPLAY_MILLISECONDS);
    return () => clearTimeout(timer);
  }, [playing, at]);

  function play() {
    // The first merges join single trajectories, so a replay with no chosen start shows the last ones.
    if (!playing && (step === null || step >= last)) setStep(Math.max(cutAfter - 30, 1));
    setPlaying(!playing);
  }

  function leave() {
    setPlaying(false);
    setStep(null);
  }

  const go = ({ currentTarget: input }: { currentTarget: HTMLInputElement }) =>
    setStep(input.value ? input.valueAsNumber : null);
  return (
    <fieldset class="panel strip" disabled={last < 1} aria-label="Merge history">
      <button onClick={play}>{playing ? "Pause" : "Replay"}</button>
      <button aria-label="Previous step" disabled={at <= 1} onClick={() => setStep(Math.min(at - 1, last))}>
        ‹
      </button>
      <button aria-label="Next step" disabled={at >= last} onClick={() => setStep(Math.max(at + 1, 1))}>
        ›
      </button>
      <input type="range" aria-label="Step slider" min={1} max={last} value={at} onInput={go} />
      <label>
        Step{" "}
        <input type="number" aria-label="Step number" min={1} max={last} value={step ?? ""} onInput={go} />
      </label>
      <span class="quiet">of {whole(last)}</span>
      <button disabled={step === null} onClick={leave}>
        Show clusters
      </button>
    </fieldset>
  );
}
