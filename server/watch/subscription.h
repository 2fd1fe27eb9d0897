/* How watchers share topics: finding or making the topic of a request, within the limits, and
 * joining and leaving it.
 *
 * Every function here needs the hub's lock. */
#pragma once

#include "server/watch/topic.h"

/* Finds the topic for a request, or makes it. It lasts until topic_leave leaves it no watcher.
 * A key that has options shares no topic with another. `key` may be NULL. */
Topic *topic_for(Hub *hub, Task *task, const Request *request, Key *key);

/* For a subscription that has its watcher and its topic. */
void topic_join(Subscription *subscription);
void topic_leave(Subscription *subscription);

/* Whether there is an event that the subscription has not had. */
bool topic_has_news(const Subscription *subscription);
