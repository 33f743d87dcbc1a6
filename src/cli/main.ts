#!/usr/bin/env node
import './tuning';
import { Console } from 'node:console';
import { Command } from 'commander';
import { flushAndExit, reportError } from './exit';
import { registerExplain } from './explain';
import { registerExport } from './export';
import { registerInit } from './init';
import { registerList } from './list';
import { registerReport } from './report';
import { registerSeed } from './seed';
import { registerSolve } from './solve';

const { version, description } = require('typeorm-scenarios/package.json') as Record<
  'version' | 'description',
  string
>;

const program = new Command('typeorm-scenarios')
  .description(description)
  .version(version)
  .option('--debug', 'show stack traces')
  .configureHelp({ showGlobalOptions: true })
  .exitOverride();

registerInit(program);
registerSolve(program);
registerSeed(program);
registerList(program);
registerExplain(program);
registerReport(program);
registerExport(program);

// Whatever users' modules and TypeORM's logger print must stay out of the results on stdout.
globalThis.console = new Console(process.stderr);

// A reader such as `head` may close the pipe before the output ends.
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code !== 'EPIPE') fail(error);
});

function fail(error: unknown): void {
  process.exitCode = reportError(error, program.opts<{ debug?: boolean }>().debug ?? false);
}

process.on('uncaughtException', (error) => {
  fail(error);
  void flushAndExit();
});

// The command ends the process itself, so Node gets here only if the command is left waiting.
process.once('beforeExit', () => fail(new Error('The command is waiting for a promise that never settles.')));

void program.parseAsync().catch(fail).then(flushAndExit);
