import { statSync, utimesSync } from 'node:fs';
import { resolve } from 'node:path';
import { declaredMethods, declaredScenario, type ScenarioClass } from '../../../decorators/scenario';
import { realNow } from '../../database/real-timers';
import type { ProjectConfig } from '../../project/config';

/** Test files import their scenarios at about the same time as this module. */
const LOADED_AT = realNow();

function changedAt(file: string): number {
  return statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0;
}

/** The files that hold a scenario's class and its methods. */
export function filesOf(scenario: ScenarioClass): string[] {
  const places = [declaredScenario(scenario), ...declaredMethods(scenario)].map((each) => each?.place.file);
  return [...new Set(places)].flatMap((file) => (file === undefined ? [] : resolve(file)));
}

/** Whether the scenario's files are newer than the plan, or there is no plan. */
export function isEdited(config: ProjectConfig, scenario: ScenarioClass): boolean {
  return changedAt(config.plan) <= Math.min(Math.max(0, ...filesOf(scenario).map(changedAt)), realNow());
}

/** Dates the plan to when its scenarios were read, so that an edit made while solving still counts as newer. */
export function datePlan({ plan }: ProjectConfig, readAt = LOADED_AT): void {
  utimesSync(plan, readAt / 1000, readAt / 1000);
}
