import type { Clock } from '../clock';

export const clock: Clock = {
  // TypeORM keeps SQLite's times in UTC.
  driverOffset: () => 0,
  followsFakeTimers: ({ type }) => type === 'sqljs',
};
