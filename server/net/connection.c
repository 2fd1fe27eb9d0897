#include "server/net/connection.h"

#include <gnutls/gnutls.h>
#include <linux/tcp.h>
#include <netinet/in.h>

enum { MAX_NEAR_MICROSECONDS = 2000 };

int connection_socket(struct MHD_Connection *connection) {
    return MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
}

const struct sockaddr *connection_address(struct MHD_Connection *connection) {
    return MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CLIENT_ADDRESS)->client_addr;
}

static bool is_loopback(const struct sockaddr *address) {
    if (address->sa_family == AF_INET)
        return ntohl(((const struct sockaddr_in *)address)->sin_addr.s_addr) >> 24 ==
               IN_LOOPBACKNET;
    const struct in6_addr *ipv6 = &((const struct sockaddr_in6 *)address)->sin6_addr;
    return IN6_IS_ADDR_LOOPBACK(ipv6) ||
           (IN6_IS_ADDR_V4MAPPED(ipv6) && ipv6->s6_addr[12] == IN_LOOPBACKNET);
}

/* An address would not tell: a private one may lie beyond a VPN, and a public one in the rack. */
bool connection_is_near(struct MHD_Connection *connection) {
    struct tcp_info info = {0};
    return is_loopback(connection_address(connection)) ||
           (getsockopt(connection_socket(connection), IPPROTO_TCP, TCP_INFO, &info,
                       &(socklen_t){sizeof info}) == 0 &&
            info.tcpi_min_rtt <= MAX_NEAR_MICROSECONDS);
}

bool connection_send(struct MHD_Connection *connection, Text text) {
    const union MHD_ConnectionInfo *tls =
        MHD_get_connection_info(connection, MHD_CONNECTION_INFO_GNUTLS_SESSION);
    ssize_t sent = tls ? gnutls_record_send(tls->tls_session, text.bytes, text.length)
                       : send(connection_socket(connection), text.bytes, text.length, MSG_MORE);
    return sent == (ssize_t)text.length;
}
