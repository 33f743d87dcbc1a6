#!/usr/bin/env node
import './tuning';
import { Command } from 'commander';
import { hideQueryLog } from '../project/query-log';
import { print, reserveStdout, say } from '../terminal/output';
import { flushAndExit, reportError } from './exit';
import { registerDraft } from './draft';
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
  .option('--debug', "show stack traces, and the data source's log")
  .configureHelp({ showGlobalOptions: true })
  .configureOutput({ writeOut: (text) => print(text.trimEnd()), writeErr: (text) => say(text.trimEnd()) })
  .hook('preAction', () => {
    if (!isDebugging()) hideQueryLog();
  })
  .exitOverride();

function isDebugging(): boolean {
  return program.opts<{ debug?: boolean }>().debug ?? false;
}

registerInit(program);
registerDraft(program);
registerSolve(program);
registerSeed(program);
registerList(program);
registerExplain(program);
registerReport(program);
registerExport(program);

reserveStdout();

// A reader such as `head` may close the pipe before the output ends.
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code !== 'EPIPE') fail(error);
});
// There is nowhere to report this one, and trying would raise it again without end.
process.stderr.on('error', () => undefined);

function fail(error: unknown): void {
  process.exitCode = reportError(error, isDebugging());
}

process.on('uncaughtException', (error) => {
  fail(error);
  void flushAndExit();
});

// The command ends the process itself, so Node gets here only if the command is left waiting.
process.once('beforeExit', () => fail(new Error('The command is waiting for a promise that never settles.')));

void program.parseAsync().catch(fail).then(flushAndExit);
