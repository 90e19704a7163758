// Package order keeps a gateway's sockets in order: each seq of each conversation is covered
// exactly once, by its event or by a gap, whatever NATS drops, repeats or delays.
//
// Live delivery is only a hint, and the store is the truth. Two things show that something was
// missed. A subscription notices an event that doesn't follow the last. A link notices a missing
// delivery, which matters when no later event comes to show it. Either way the store is read.
//
// A Hub has no goroutine, lock or clock. Its Host calls it under one lock, and does the I/O that it asks for.
//
// Each row of the tables below is told as a story in testdata, as is each of the four holes (hole-*.txt).
//
// # A subscription
//
// A subscription is one socket's progress in one conversation. It has handled every event up to
// handledSeq, so the next event is handledSeq+1, and any later one is early. Its state is not a field:
//
//   - none: the client has no subscription to the conversation.
//   - live: everything handled has been sent.
//   - holding: early events wait in held, for the ones before them.
//   - deferring: sentSeq is below handledSeq, because the conversation is off screen: large, and not in the client's view.
//   - ended: the user has left. It is kept so that a late event or result can't start it again.
//
// Open stands for live, holding and deferring. To check a subscription is to queue a Job that reads
// the store from its handledSeq. To recheck a client is to check all of its subscriptions, and to look
// for new memberships too. A client has one job out at a time, and a result is what that job read.
// Off screen, a result's events go into the deferred gap, as live ones do.
//
// A result may lack some partitions, and then says nothing of their conversations. Its client is stalled: one
// stalled client is rechecked every half second, and all of them once a read has had a partition that was missing.
// A recheck of a client whose hello was partial first repeats the hello for the conversations that it lacks.
//
//	State     | Input                                 | What the hub does                   | Then      | Story
//	--------- | ------------------------------------- | ----------------------------------- | --------- | -----------------
//	none      | the hello's result                    | sends what was missed               | live      | hello
//	none      | an event, before the hello's result   | notes its seq, for a check after    | none      | stray
//	none      | a hello's result, older than a shrink | sends what it has, and checks       | live      | hello-overtaken
//	none      | an event that adds the user           | starts at that event                | live      | join
//	none      | the same, before the hello's result   | rechecks the client                 | none      | join-during-hello
//	none      | the same, not next on an intact link  | starts at that event, and checks    | live      | join-late
//	none      | a result with a new membership        | sends from the joining, and checks  | live      | join-found
//	none      | a hello's result that lacks it        | keeps the cursor, and stalls        | none      | partial-hello
//	live      | the next event                        | sends it                            | live      | next-event
//	open      | an event already handled              | drops it                            | same      | repeat
//	live      | an early event                        | holds it, and checks                | holding   | early-event
//	holding   | an early event                        | holds it; past 512, only the newest | holding   | hold-limit
//	holding   | the next event                        | sends it, and the held that follow  | live      | late-event
//	open      | a result                              | sends events or gaps, then the held | live      | result
//	open      | a result that leaves it behind        | sends what it has, and checks again | same      | result-behind
//	open      | a job that failed                     | checks again                        | same      | abandon
//	open      | a result that lacks its partition     | stalls the client                   | same      | partial-repair
//	open      | Touched, or RecheckAll                | checks, or rechecks                 | same      | touched
//	open      | a poll whose head is overdue          | checks                              | same      | poll
//	open      | the conversation stops being large    | stops following it, and checks      | same      | shrink
//	open      | a receipt or typing                   | passes it on, unless holding        | same      | signal
//	open      | a chunk                               | passes it on, unless behind         | same      | chunk
//	live      | the next event, off screen            | sends nothing yet                   | deferring | off-screen
//	deferring | a Tick, 3 s after its last gap        | sends one gap                       | live      | deferred-gap
//	deferring | a view that has the conversation      | sends the gap                       | live      | view
//	deferring | a mention of the user                 | sends the gap, then the event       | live      | mention
//	open      | the next event, a removal or deletion | sends it                            | ended     | removal
//	open      | a result without the membership       | sends removed                       | ended     | removal-found
//	open      | an event that adds the user again     | rechecks the client                 | same      | rejoin-early
//	ended     | an event that adds the user again     | goes on from where it stopped       | open      | rejoin
//	ended     | a result from before the end          | ignores it                          | ended     | result-stale
//
// # A link
//
// A link is the numbered run of deliveries from one partition's owner to this gateway. Heartbeats are
// deliveries too, so a lost one shows within a second. Each header has the owner's position in the log,
// and completeTo is the position up to which nothing is unaccounted for. The states are:
//
//   - new: nothing has come in this epoch, as with a partition that has just been made.
//   - intact: every delivery has come, or its loss has been reported.
//   - broken: something may be lost, and it is too soon to say how much.
//
// A header is trusted if its owner has caught up with the log, and has read the registry as far as the
// latest registration that the hub has confirmed. Host.Missed names the lost stretch of the log.
// The host reads it and answers with Touched, which leads back to the first table.
//
//	State  | Input                                  | What the hub does                  | Then   | Story
//	------ | -------------------------------------- | ---------------------------------- | ------ | ----------------
//	new    | a header, and no client is confirmed   | sets completeTo                    | intact | link-start
//	new    | a trusted header, and one is           | calls Missed, from the log's start | intact | link-late
//	intact | the next count, trusted                | moves completeTo at a batch's end  | intact | link-next
//	intact | another count or link id, trusted      | calls Missed, if the log has moved | intact | link-skip
//	intact | a header that is not trusted           | keeps completeTo                   | broken | link-untrusted
//	broken | a trusted header                       | calls Missed, if the log has moved | intact | link-recovered
//	any    | a header for another epoch             | uses only its events               | same   | link-other-epoch
//	any    | BeginEpoch                             | forgets the registrations          | new    | link-new-epoch
//	any    | a header from another registry         | calls RegistryLost                 | same   | link-registry
//	any    | another gen, the owner not caught up   | drops its events                   | broken | link-gen-early
//	any    | another gen, the owner caught up       | calls Rewound                      | intact | link-gen
//	any    | a lower broadcast threshold            | adopts it, and rechecks everyone   | same   | link-threshold
//	intact | a Tick, all owners past a registration | rechecks that client               | same   | link-confirm
//	intact | the same, and they knew by its read    | confirms it with no read           | same   | link-covered
//	intact | a Tick, 2.5 s behind another owner     | confirms the client without it     | broken | link-lagging
//
// Broadcasts to large conversations are on no link. A Poll of their heads finds a lost one.
package order
