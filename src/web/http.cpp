// The only file that reads cpp-httplib, which is slow to compile.
#include "web/http.h"

#include <httplib.h>

#include <cerrno>
#include <cstring>

#include "base/errors.h"

namespace lusine::web {
namespace {

constexpr const char* loopback = "127.0.0.1";
constexpr int default_port = 80;
constexpr std::size_t largest_body = 1 << 20;
// Each open connection holds a thread, and a browser opens up to six.
constexpr std::size_t connections = 24;

void send(const Response& answer, httplib::Response& response) {
  response.status = answer.status;
  response.set_header("Cache-Control", "no-store");
  response.set_header("X-Content-Type-Options", "nosniff");
  response.set_header("X-Frame-Options", "DENY");
  response.set_header("Cross-Origin-Resource-Policy", "same-origin");
  response.set_content(answer.body, answer.type);
}

}  // namespace

bool is_own(const std::string& host, const std::string* origin, int port) {
  const std::string suffix = port == default_port ? "" : ":" + std::to_string(port);
  const bool named = host == loopback + suffix || host == "localhost" + suffix;
  return named && (origin == nullptr || *origin == "http://" + host);
}

Server::Server(int port, std::function<Response(const Request&)> answer)
    : server_(std::make_unique<httplib::Server>()) {
  const auto handle = [this, answer = std::move(answer)](const httplib::Request& request, httplib::Response& response) {
    const std::string origin = request.get_header_value("Origin");
    if (!is_own(request.get_header_value("Host"), request.has_header("Origin") ? &origin : nullptr, port_)) {
      send({403, "This server answers only its own page, at " + url() + "\n"}, response);
    } else {
      send(answer({request.method, request.path, {request.params.begin(), request.params.end()}, request.body}),
           response);
    }
  };
  server_->Get(".*", handle).Post(".*", handle);
  server_->new_task_queue = [] { return new httplib::ThreadPool(connections); };
  server_->set_payload_max_length(largest_body).set_tcp_nodelay(true).set_keep_alive_max_count(10'000);
  // The library's own choice, SO_REUSEPORT, would share a busy port without a word.
  server_->set_socket_options([](socket_t socket) {
    const int yes = 1;
    setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes);
  });

  port_ = port == 0 ? server_->bind_to_any_port(loopback) : (server_->bind_to_port(loopback, port) ? port : -1);
  if (port_ < 0) {
    const std::string cause = errno == EADDRINUSE ? "another program is using it" : std::strerror(errno);
    throw Failure("cannot serve on port " + std::to_string(port) + ": " + cause +
                  "; choose another with --port, or leave that out to take a free one");
  }
}

Server::~Server() = default;

std::string Server::url() const { return std::string("http://") + loopback + ":" + std::to_string(port_) + "/"; }

void Server::run() {
  if (!server_->listen_after_bind()) throw Failure("the server stopped listening");
}

}  // namespace lusine::web
