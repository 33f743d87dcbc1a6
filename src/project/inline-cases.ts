import { existsSync, statSync } from 'node:fs';
import { relative, resolve } from 'node:path';
import { memoByValue } from '../model/memo';
import { InputError } from '../model/problem';
import type { InlineCase } from '../read/scenarios/inline';
import type { ProjectConfig } from './config';
import { readText, slashed } from './files';
import { readPlanFile } from './plan-file';

// In memory, an inline case's file is relative to the working folder, as every place is. The plan has it from the root.

export function fromRoot({ root }: ProjectConfig, cases: readonly InlineCase[]): InlineCase[] {
  return cases.map((each) => ({ ...each, file: slashed(relative(root, each.file)) }));
}

/**
 * Those of the plan's recordings whose tests are still there. Test files are never run to find that out: a test is
 * gone when its file is, or when its title was spelled out there and no longer is.
 */
export function livingCases({ root }: ProjectConfig, stored: readonly InlineCase[] = []): InlineCase[] {
  const textOf = memoByValue((file: string) => (existsSync(file) ? readText(file) : null));
  return stored
    .map((each) => ({ ...each, file: slashed(relative('.', resolve(root, each.file))) }))
    .filter(({ file, title, computed }) => textOf(file)?.includes(computed ? '' : title));
}

/** The inline cases that tests have added to the project's plan. A plan that cannot be read is reported by its user. */
export function inlineCasesOf(config: ProjectConfig): InlineCase[] {
  const isFile = statSync(config.plan, { throwIfNoEntry: false })?.isFile();
  if (!isFile || !readText(config.plan).includes('"inline"')) return [];
  try {
    return livingCases(config, readPlanFile(config.plan)?.inline);
  } catch (error) {
    if (error instanceof InputError) return [];
    throw error;
  }
}
