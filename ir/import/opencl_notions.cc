#include "ir/import/opencl_notions.h"

#include <algorithm>
#include <array>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "ir/import/importer.h"

namespace gcnisel::ir {
namespace {

using Sizes = std::array<uint32_t, 3>;

template <typename Numbers>
std::string number_node(const Numbers& numbers) {
  return absl::StrCat("!{i32 ", absl::StrJoin(numbers, ", i32 "), "}");
}

Notion::Print print_sizes(Sizes FunctionAttributes::*field) {
  return [field](const PrintedSubject& subject) {
    const Sizes& sizes = subject.function->attributes.*field;
    return sizes[0] == 0 ? Notion::Texts() : Notion::Texts{number_node(sizes)};
  };
}

bool use_required_size(const Statement& statement, const Subject& subject, Importer& importer) {
  const std::vector<uint64_t> sizes = statement.numbers();
  const auto is_possible = [](uint64_t size) { return size >= 1 && size <= kLargestWorkGroup; };
  if (sizes.size() != 3 || !std::ranges::all_of(sizes, is_possible) || !is_possible(sizes[0] * sizes[1] * sizes[2])) {
    return importer.fail(
        statement.location,
        absl::StrCat("a required work-group size is three numbers whose product is 1 to ", kLargestWorkGroup));
  }
  std::ranges::copy(sizes, subject.function->attributes.required_work_group_size.begin());
  return true;
}

bool use_size_hint(const Statement& statement, const Subject& subject, Importer&) {
  const std::vector<uint64_t> sizes = statement.numbers();
  if (sizes.size() == 3) std::ranges::copy(sizes, subject.function->attributes.work_group_size_hint.begin());
  return sizes.size() == 3;
}

void add_kernel_rows(Notions& table) {
  table.used(Place::FunctionMetadata, "reqd_work_group_size", use_required_size,
             print_sizes(&FunctionAttributes::required_work_group_size));
  table.used(Place::FunctionMetadata, "work_group_size_hint", use_size_hint,
             print_sizes(&FunctionAttributes::work_group_size_hint));
  // !{a value of the type, whether it is signed}
  table.used(
      Place::FunctionMetadata, "vec_type_hint",
      [](const Statement& statement, const Subject& subject, Importer&) {
        const std::vector<Metadata> hint = statement.operands();
        if (hint.size() != 2 || hint[0].type.is_void()) return false;
        subject.function->attributes.vector_type_hint = {hint[0].type, hint[1].bits != 0};
        return true;
      },
      [](const PrintedSubject& subject) {
        const auto [type, is_signed] = subject.function->attributes.vector_type_hint;
        if (type.is_void()) return Notion::Texts();
        return Notion::Texts{absl::StrCat("!{", subject.module.types.name(type), " poison, i32 ", is_signed, "}")};
      });
  table.used(
      Place::FunctionString, "uniform-work-group-size",
      [](const Statement& statement, const Subject& subject, Importer&) {
        subject.function->attributes.uniform_work_group_size = statement.value.text == "true";
        return true;
      },
      [](const PrintedSubject& subject) {
        return subject.function->attributes.uniform_work_group_size ? Notion::Texts{"true"} : Notion::Texts();
      });
}

// The node has a string for each argument.
void add_argument_row(Notions& table, std::string_view name, std::string SourceArgument::*field) {
  table.used(
      Place::FunctionMetadata, name,
      [field](const Statement& statement, const Subject& subject, Importer&) {
        if (!subject.function->is_kernel) return true;
        const std::vector<Metadata> texts = statement.operands();
        std::vector<SourceArgument>& arguments = subject.function->attributes.source_arguments;
        arguments.resize(std::max(arguments.size(), texts.size()));
        for (size_t i = 0; i < texts.size(); ++i) arguments[i].*field = texts[i].text;
        return true;
      },
      [field](const PrintedSubject& subject) {
        const std::vector<SourceArgument>& arguments = subject.function->attributes.source_arguments;
        if (std::ranges::all_of(arguments, &std::string::empty, field)) return Notion::Texts();
        const auto format = [field](std::string* out, const SourceArgument& argument) {
          absl::StrAppend(out, "!", quote(argument.*field));
        };
        return Notion::Texts{absl::StrCat("!{", absl::StrJoin(arguments, ", ", format), "}")};
      });
}

void add_program_rows(Notions& table) {
  // After linking there is a node for each part, and the first counts.
  table.used(
      Place::NamedMetadata, "opencl.ocl.version",
      [](const Statement& statement, const Subject&, Importer& importer) {
        const std::vector<Metadata> parts = statement.operands();
        const std::vector<Metadata> version = statement.operands(parts.empty() ? Metadata() : parts[0]);
        if (version.size() >= 2) {
          importer.module().opencl_version = {static_cast<uint32_t>(version[0].bits),
                                              static_cast<uint32_t>(version[1].bits)};
        }
        return true;
      },
      [](const PrintedSubject& subject) {
        const auto& version = subject.module.opencl_version;
        return version ? Notion::Texts{number_node(*version)} : Notion::Texts();
      });
  table.used(
      Place::NamedMetadata, "llvm.printf.fmts",
      [](const Statement& statement, const Subject&, Importer& importer) {
        for (const Metadata& node : statement.operands()) {
          const std::vector<Metadata> format = statement.operands(node);
          if (format.empty()) continue;
          if (format[0].kind != Metadata::Kind::String) return false;
          importer.module().printf_formats.emplace_back(format[0].text);
        }
        return true;
      },
      [](const PrintedSubject& subject) {
        Notion::Texts nodes;
        for (const std::string& format : subject.module.printf_formats) nodes.push_back("!{!" + quote(format) + "}");
        return nodes;
      });
}

}  // namespace

void add_opencl_notions(Notions& table) {
  add_kernel_rows(table);
  add_argument_row(table, "kernel_arg_access_qual", &SourceArgument::access);
  add_argument_row(table, "kernel_arg_type", &SourceArgument::type);
  add_argument_row(table, "kernel_arg_base_type", &SourceArgument::base_type);
  add_argument_row(table, "kernel_arg_type_qual", &SourceArgument::qualifiers);
  add_argument_row(table, "kernel_arg_name", &SourceArgument::name);
  table.harmless(Place::FunctionMetadata, {"kernel_arg_addr_space"});  // The pointer's type says the same.
  add_program_rows(table);
}

}  // namespace gcnisel::ir
