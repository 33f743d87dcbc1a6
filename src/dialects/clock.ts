import type { DataSourceOptions } from 'typeorm';

/** How the database tells the time, and in which zone it keeps it. */
export interface Clock {
  /** As SQL: the seconds by which NOW() is behind, if it stands still from the start of a transaction. */
  readonly lag?: string;
  /** The minutes ahead of UTC in which the driver writes a `Date`. Undefined if it uses the process's zone. */
  driverOffset(options: DataSourceOptions): number | undefined;
  /** Whether the database reads JavaScript's `Date`, so that fake timers move its clock too. */
  followsFakeTimers(options: DataSourceOptions): boolean;
}
