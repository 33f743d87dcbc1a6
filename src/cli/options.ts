import { InvalidArgumentError, Option, type Command } from 'commander';
import type { SolverFlags } from '../project/ensure-plan';
import { openProject, type OpenOptions, type Project, type ProjectFlags } from '../project/project';
import { STRATEGIES } from '../project/settings';
import { sayProblems } from '../terminal/output';

/** The options of every `projectCommand`. */
export type Flags = Omit<ProjectFlags, 'files'> & SolverFlags;

/** Parses an option that is a whole number, `least` or more. */
export function wholeNumber(least: number): (text: string) => number {
  return (text) => {
    if (/^\s*\d{1,15}\s*$/.test(text) && Number(text) >= least) return Number(text);
    throw new InvalidArgumentError(`Give a whole number, ${least} or more.`);
  };
}

export function seconds(text: string): number {
  if (Number(text) > 0 && Number(text) <= 1_000_000) return Number(text);
  throw new InvalidArgumentError('Give a number of seconds, above 0 and up to 1000000.');
}

/** Adds the options that say how to load the data source. */
export function dataSourceOptions(command: Command): Command {
  return command
    .option('-d, --data-source <file>', 'the module that exports the DataSource (default: ormconfig.ts)')
    .option('--config <file>', 'the config file (default: typeorm-scenarios.config.*)')
    .option('--env-path <file>', 'load environment variables from this file first');
}

/** Adds a command that reads a project and may solve it. Add its `[files...]` with `filesArgument`. */
export function projectCommand(program: Command, name: string, description: string): Command {
  return dataSourceOptions(program.command(name).description(description).optionsGroup('Project:'))
    .option('--plan <file>', 'the plan file (default: seeds/plan.json)')
    .optionsGroup('Solving:')
    .addOption(
      new Option('--strategy <name>', 'how cases share states (default: shared)').choices(STRATEGIES),
    )
    .option('--seed <number>', 'chooses the values that no condition decides (default: 0)', wholeNumber(0))
    .option('--locale <name>', 'the Faker locale of those values (default: en)')
    .option('--boundary', 'put counts and values on their edges, and add near misses')
    .option('--no-boundary', 'do not, whatever the config says')
    .option('--jobs <number>', 'solvers that run at once (default: one a core)', wholeNumber(1))
    .option('--time-limit <seconds>', 'stop with the best plan so far', seconds)
    .option('--no-construct', 'leave every case to MiniZinc, which is slower')
    .option('--emit-mzn <folder>', 'save the MiniZinc models')
    .option('--minizinc <path>', 'use this native MiniZinc instead of the built-in one')
    .option('--solver <name>', 'the MiniZinc solver, such as gecode or chuffed')
    .optionsGroup('Options:');
}

export function filesArgument(command: Command): Command {
  return command.argument('[files...]', 'scenario modules or .json models (default: seeds/**/*.scenario.ts)');
}

/** Opens the project, shows its warnings, and closes it after `work`. */
export async function withProject(
  flags: ProjectFlags,
  needs: OpenOptions,
  work: (project: Project) => Promise<void>,
): Promise<void> {
  const project = await openProject(flags, needs);
  try {
    sayProblems('warning', project.suite?.warnings ?? []);
    await work(project);
  } finally {
    await project.close();
  }
}
