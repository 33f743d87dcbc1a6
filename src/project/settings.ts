import type { Strategy } from '../model/plan';

export const STRATEGIES = ['shared', 'halving', 'per-case'] as const satisfies readonly Strategy[];

/** The options that shape a plan. A plan records them, and is out of date under others. */
export interface PlanSettings {
  readonly strategy: Strategy;
  readonly seed: number;
  readonly locale: string;
  readonly boundary: boolean;
  /** Absent in a plan of the first release, which is up to date under either choice. */
  readonly ownRows?: boolean;
}

export const DEFAULT_SETTINGS: PlanSettings = {
  strategy: 'shared',
  seed: 0,
  locale: 'en',
  boundary: false,
  ownRows: true,
};

/** Each setting from the first source that gives it, or else its default. */
export function chooseSettings(...sources: readonly (Partial<PlanSettings> | undefined)[]): PlanSettings {
  const first = <Key extends keyof PlanSettings>(key: Key): PlanSettings[Key] =>
    sources.find((source) => source?.[key] !== undefined)?.[key] ?? DEFAULT_SETTINGS[key];
  return {
    strategy: first('strategy'),
    seed: first('seed'),
    locale: first('locale'),
    boundary: first('boundary'),
    ownRows: first('ownRows'),
  };
}
