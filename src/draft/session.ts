import type { DataSource } from 'typeorm';
import type { ProjectConfig } from '../project/config';
import type { ProjectFacts } from '../project/init/project-facts';
import type { RunnerName } from '../project/init/runner';
import type { Export } from '../project/modules';
import type { TestSetting } from './code/test-file';
import type { Program } from './program';
import type { Workbench } from './workbench';

export interface DraftOptions {
  readonly out?: string;
  readonly runner?: RunnerName;
  readonly factories?: string;
  readonly allow?: readonly string[];
  readonly check?: boolean;
  /** In seconds, for the search. */
  readonly timeLimit: number;
}

/** What is open while the services are run. */
export interface Session {
  readonly config: ProjectConfig;
  readonly facts: ProjectFacts;
  readonly program: Program;
  readonly source: Export<DataSource>;
  readonly workbench: Workbench;
}

export type Setting = Omit<TestSetting, 'scenarioFile'>;
