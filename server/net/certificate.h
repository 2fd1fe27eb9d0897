/* The process's TLS certificate, which a reload replaces for the handshakes that follow. */
#pragma once

#include "server/config/settings.h"
#include "server/config/text_file.h"

#include <gnutls/abstract.h>

/* Reads --tls-cert and --tls-key. If it fails, any earlier certificate stays. If it succeeds, it
 * may still complain. Only one thread may call it. */
bool certificate_load(const Settings *settings, Complaint *complaint);

/* Gives a handshake the newest one. */
gnutls_certificate_retrieve_function2 certificate_retrieve;

/* Call it once no connection is left. */
void certificates_free(void);
