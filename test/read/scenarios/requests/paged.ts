export enum Priority {
  Low = 10,
  High,
}

export type Direction = 'up' | 'down';

/** class Paged { size!: string } */
export class Paged {
  size = 20;
  direction!: Direction;
  priority?: Priority | null;
}
