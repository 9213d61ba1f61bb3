import { type JSX, render } from "preact";
import { dropToken } from "./address";
import { Audit } from "./pages/Audit";
import { Comparison } from "./pages/comparison/Comparison";
import { Console } from "./pages/Console";
import { Dashboard } from "./pages/dashboard/Dashboard";
import { Monitors } from "./pages/monitors/Monitors";
import { Ranking } from "./pages/ranking/Ranking";
import { Reference } from "./pages/Reference";
import { RunPage } from "./pages/run/RunPage";
import { Tokens } from "./pages/Tokens";
import { Workers } from "./pages/Workers";
import "./styles/base.css";
import "./styles/layout.css";
import "./styles/parts.css";
import "./styles/figures.css";
import "./styles/pages.css";

const PAGES: Record<string, () => JSX.Element> = {
  "": Dashboard,
  runs: Ranking,
  compare: Comparison,
  monitors: Monitors,
  workers: Workers,
  audit: Audit,
  sql: Console,
  reference: Reference,
  tokens: Tokens,
};

dropToken();
const [, section, name] = location.pathname.split("/");
const Page = PAGES[section];
render(name ? <RunPage name={decodeURIComponent(name)} /> : <Page />, document.querySelector("main")!);
