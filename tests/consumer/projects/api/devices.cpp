// Devices, device code and the doctor, on the stand-ins.
#include <algorithm>
#include <filesystem>
#include <vector>

#include "scenario.hpp"

SCENARIO(devices_are_listed_and_found) {
  cuload::configure(stand_ins());
  EXPECT_TYPE(cuload::devices(), std::vector<cuload::device>);
  EXPECT_TYPE(cuload::find_devices(""), std::vector<cuload::device>);
  EXPECT_TYPE(cuload::usable_devices(), std::vector<cuload::device>);
  const cuload::device gpu = cuload::devices().at(0);
  EXPECT(gpu.index == 0 && gpu.name == "NVIDIA RTX A4000");
  EXPECT(gpu.capability == cuload::version{8, 6});
  EXPECT(gpu.uuid == "GPU-00010203-0405-0607-0809-0a0b0c0d0e00");
  EXPECT(gpu.memory.total == 8ULL << 30U && !gpu.memory.shared_with_host);
  EXPECT(cuload::find_devices("rtx a4000").size() == 1);
  EXPECT(cuload::find_devices("A400").empty());
  EXPECT(cuload::usable_devices().size() == 1);

  const cuload::gpu_survey survey = cuload::try_survey(stand_ins()).value();
  EXPECT(survey.driver.path == fixture("lib/libcuda.so.1"));
  EXPECT(survey.devices.size() == 1);
}

SCENARIO(a_survey_with_no_device_gives_the_cause) {
  cuload::configure(stand_ins());
  setenv("STANDIN_INIT", "803", 1);
  EXPECT(cuload::try_survey(stand_ins()).error().cause == "driver_mismatch");
  EXPECT(cuload::devices().empty());
}

SCENARIO(device_code_is_listed_and_judged) {
  const cuload::code_inventory code = cuload::device_code(fixture("sm_80.fatbin"));
  EXPECT_TYPE(code.entries(), const std::vector<cuload::code_entry>&);
  EXPECT_TYPE(code.relocatable(), const std::vector<cuload::code_entry>&);
  EXPECT_TYPE(cuload::device_code().entries(), std::vector<cuload::code_entry>);
  EXPECT_TYPE(cuload::device_code().relocatable(), std::vector<cuload::code_entry>);
  EXPECT(code.path() == fixture("sm_80.fatbin"));
  EXPECT(code.entries().size() == 2 && code.relocatable().empty());
  const auto sass = std::find_if(code.entries().begin(), code.entries().end(),
                                 [](const auto& entry) { return entry.kind == "sass"; });
  EXPECT(sass != code.entries().end() && sass->arch == "sm_80" && sass->count == 1);

  const cuload::version hopper{9, 0};
  EXPECT(code.judge(cuload::version{8, 6}).verdict == cuload::verdict::native);
  EXPECT(code.judge(hopper).verdict == cuload::verdict::jit);
  const cuload::code_verdict on_old_driver = code.judge(hopper, cuload::version{12, 0});
  EXPECT(on_old_driver.verdict == cuload::verdict::cannot_run);
  EXPECT(!on_old_driver.reason.empty() && !on_old_driver.fix.empty());

  const std::filesystem::path linked = fixture("device_linked");
  EXPECT(!cuload::try_device_code(linked).value().relocatable().empty());
  EXPECT(cuload::try_device_code() && cuload::device_code().entries().empty());
  const auto absent = thrown_by<cuload::error>([] { return cuload::device_code("/absent"); });
  EXPECT(absent.details().cause == "unreadable");
}

#ifdef WITH_DOCTOR
SCENARIO(the_doctor_reports) {
  const cuload::search_path paths = stand_ins().append(fixture("broken"));
  const cuload::request cudart = cuload::request{}.need("cudart");
  cuload::doctor_options without_driver;
  without_driver.ask_driver = false;
  EXPECT(cuload::try_doctor(paths, cudart, without_driver).value().devices.empty());
  EXPECT(cuload::try_doctor(paths, cudart).value().chosen.value().cuda() == 13);
  EXPECT(!cuload::try_doctor(paths, cuload::request{}.need("no such name")));

  const cuload::doctor_report report = cuload::try_doctor(paths).value();
  EXPECT(report.driver.cuda == cuload::version{13, 2});
  EXPECT(report.devices.size() == 1);
  EXPECT(report.installs.at(0).path == fixture("lib"));
  EXPECT(report.rejected.at(0).path == fixture("broken/libcudart.so.13"));
  EXPECT(std::any_of(report.problems.begin(), report.problems.end(),
                     [](const auto& problem) { return problem.cause == "not_a_library"; }));
  EXPECT(!report.text.empty());
}
#endif
