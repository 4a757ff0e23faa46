import { CancelScope } from "../concurrency.js";
import { RoomClient } from "../platform/room.js";
import { ExchangeBudget } from "../protocol/exchange.js";
import { Claims } from "./claims.js";
import type { AgentContext } from "./context.js";
import { Inbox } from "./inbox.js";
import { Session } from "./session.js";

/** The parts that serve one room, wired together. */
export class RoomState {
  /** Ends first when the room closes: turns and reads stop, and what is in flight may land. */
  readonly work = new CancelScope();
  /** Ends last: every request of the room stops. */
  readonly requests = new CancelScope();
  readonly client: RoomClient;
  readonly budget: ExchangeBudget;
  readonly inbox: Inbox;
  readonly claims: Claims;
  readonly session: Session;

  constructor(
    readonly context: AgentContext,
    roomId: string,
  ) {
    const { config, rest, profile, capabilities } = context;
    this.client = new RoomClient(
      rest.withSignal(this.requests.signal),
      profile,
      capabilities,
      roomId,
    );
    this.budget = new ExchangeBudget(config.maxAgentDepth, config.maxAgentTurns);
    this.inbox = new Inbox(context, this.client, this.budget, this.work.signal);
    this.claims = new Claims(this.client, config, this.requests.signal);
    this.session = new Session(context, this.client);
  }
}
