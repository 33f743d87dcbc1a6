import { Option, type Command } from 'commander';
import { timeoutCause, timeoutsIn, type Plan } from '../model/plan';
import { InputError } from '../model/problem';
import { crashesIn, savePlan, sayOutOfDate, solveProject } from '../project/ensure-plan';
import { shortPath } from '../project/files';
import { withProofsRenewed } from '../project/old-proofs';
import { DamagedPlan, readPlanFile, type StoredPlan } from '../project/plan-file';
import type { Project } from '../project/project';
import { resultOf } from '../project/result';
import { chooseSettings, type PlanSettings } from '../project/settings';
import { absentCases, staleReasons } from '../project/up-to-date';
import { counted, printData, say } from '../terminal/output';
import { hasFailures, summarize } from './summary';
import { EXIT } from './exit';
import { filesArgument, projectCommand, withProject, type Flags } from './options';

interface SolveFlags extends Flags {
  readonly json?: boolean;
  readonly check?: boolean;
  readonly fresh?: boolean;
}

async function printResult(project: Project, flags: SolveFlags): Promise<Plan> {
  const plan = await solveProject(project, flags, chooseSettings(flags, project.config));
  printData(JSON.stringify(resultOf(plan, project.model)));
  return plan;
}

/** The stored plan. `--fresh` replaces a damaged one, but never a newer format or another file. */
function readStored({ config, model, coverage }: Project, { fresh }: SolveFlags): StoredPlan | undefined {
  let stored: StoredPlan | undefined;
  try {
    stored = readPlanFile(config.plan);
  } catch (error) {
    if (!fresh || !(error instanceof DamagedPlan)) throw error;
    say(`${shortPath(config.plan)} is damaged, and will be replaced.`);
  }
  const others = stored && coverage === 'some' ? absentCases(stored, model) : [];
  if (others.length === 0) return stored;
  const cause = `It holds ${counted(others.length, 'case')} that these files lack, and would lose them.`;
  const fix = 'Give these files a plan of their own with --plan, use --json, or name the other files too.';
  throw new InputError([{ place: { file: shortPath(config.plan) }, cause, fix }]);
}

/** Why `solve` has work to do on a stored plan. */
async function reasonsToSolve(
  stored: StoredPlan,
  { model }: Project,
  settings: PlanSettings,
): Promise<string[]> {
  const timeouts = timeoutsIn(stored.plan).length;
  return [
    ...staleReasons(await withProofsRenewed(stored, model), model, { settings }),
    ...crashesIn(stored.plan),
    ...(timeouts > 0 ? [`${counted(timeouts, 'case')} ${timeoutCause(stored.plan)}`] : []),
  ];
}

async function checkPlan(project: Project, flags: SolveFlags): Promise<Plan | undefined> {
  const { config } = project;
  const stored = readStored(project, flags);
  const settings = chooseSettings(flags, config);
  const reasons = stored ? await reasonsToSolve(stored, project, settings) : ['there is no such file'];
  if (reasons.length === 0) {
    say(`${shortPath(config.plan)} is up to date.`);
    return stored?.plan;
  }
  sayOutOfDate(project, reasons);
  say('Run `typeorm-scenarios solve`, and commit the plan.');
  return undefined;
}

async function updatePlan(project: Project, flags: SolveFlags): Promise<Plan> {
  const { config } = project;
  const stored = readStored(project, flags);
  const settings = chooseSettings(flags, config);
  const kept = flags.fresh ? undefined : stored;
  if (kept) {
    const reasons = await reasonsToSolve(kept, project, settings);
    if (reasons.length === 0) {
      // The models exist only while solving, so saving them takes a run whose plan is not needed.
      if (flags.emitMzn !== undefined) await solveProject(project, flags, settings);
      say(`${shortPath(config.plan)} is up to date.`);
      return kept.plan;
    }
    sayOutOfDate(project, reasons);
  }
  const plan = await solveProject(project, flags, settings, kept);
  savePlan(project, plan, settings, stored, flags);
  return plan;
}

export function registerSolve(program: Command): void {
  filesArgument(projectCommand(program, 'solve', 'write the plan; changes no database'))
    .option('--json', 'print the result instead; neither reads nor writes a plan')
    .addOption(new Option('--check', 'exit 1 if the plan is out of date').conflicts(['json', 'fresh']))
    .option('--fresh', 'solve from nothing, keeping no part of the old plan')
    .action((files: string[], flags: SolveFlags) =>
      withProject(
        { ...flags, files },
        { wholePlan: !flags.json, withoutPlan: flags.json },
        async (project) => {
          const getPlan = flags.json ? printResult : flags.check ? checkPlan : updatePlan;
          const plan = await getPlan(project, flags);
          if (plan) say(summarize(plan, project.model));
          if (!plan || hasFailures(plan, project.model)) process.exitCode = EXIT.failed;
        },
      ),
    );
}
