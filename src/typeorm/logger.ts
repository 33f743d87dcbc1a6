import type { DataSource, Logger } from 'typeorm';

const ignore = (): void => undefined;

const SILENT: Logger = {
  log: ignore,
  logMigration: ignore,
  logQuery: ignore,
  logQueryError: ignore,
  logQuerySlow: ignore,
  logSchemaBuild: ignore,
};

/** Replaces the logger itself, since a custom one need not obey the `logging` option. */
export function silenceLogger(dataSource: DataSource): void {
  dataSource.logger = SILENT;
}
